import polars as pl
import pytest

from tagtide.sources.x import syntax


@pytest.mark.parametrize(
    ("keyword", "term"),
    [
        ("AND", '"AND"'),
        ("-flood", '"-flood"'),
        ("from:x", '"from:x"'),
        ('a"b', '"a b"'),
        ("#flood", "#flood"),
        ("#a)", '"#a)"'),
        ("@acme", "@acme"),
        ("acme.com", 'url:"acme.com"'),
        ("flash flood", '("flash" "flood")'),
    ],
)
def test_a_keyword_is_never_an_operator(keyword, term):
    assert syntax.term(keyword) == term


def test_languages_go_in_the_rule():
    assert syntax.rule(["a"], ["en", "es"]) == '"a" (lang:en OR lang:es) -is:retweet'
    assert pl.Series(syntax.queries(["word"] * 200)).str.len_chars().max() <= 512
