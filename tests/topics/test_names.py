import polars as pl
import pytest

from tagtide.errors import TagtideError
from tagtide.jobs.topics import add_topic
from tagtide.posts import as_posts
from tagtide.text import keywords_in
from tagtide.topics.names import Names, clean_names
from tests.topics.support import accepts


@pytest.mark.parametrize(
    ("name", "holders", "others"),
    [
        (
            "Acme",
            ["ACME!", "#acme", "acme's", "ａｃｍｅ", "acmeの"],
            ["acmes", "@acme", "x.com/acme"],
        ),
        ("coca cola", ["Coca-Cola", "coca\ncola"], ["cola coca", "coca and cola"]),
        ("AT&T", ["AT&amp;T is down"], ["at t", "that&this"]),
        ("McDonald’s", ["mcdonald's", "McDonald’s"], ["mcdonald"]),
        ("#acme", ["go #Acme"], ["acme", "#acmecorp"]),
        ("@acme", ["hi @Acme.", "@acme hi"], ["acme", "@acme_uk", "a@acme", "@acme.bsky.social"]),
        (
            "https://www.acme.com/",
            ["see acme.com.", "https://shop.acme.com/x"],
            ["notacme.com", "acme.com.evil.org", "acme.company", "acmexcom"],
        ),
        ("任天堂", ["任天堂の新作", "new任天堂switch"], ["天堂"]),
        ("Газпром", ["ГАЗПРОМ сегодня"], ["газпромбанк"]),
    ],
)
def test_a_name_matches_exactly_and_tracking_it_catches_every_match(name, holders, others):
    names = clean_names([name])
    found = Names(names).found_in(pl.Series(holders + others))
    assert found.tolist() == [True] * len(holders) + [False] * len(others)
    assert keywords_in(as_posts(pl.DataFrame({"text": holders})), names).list.len().min() == 1


def test_a_thousand_names_fit_and_more_are_refused():
    names = [f"brand{number} inc" for number in range(1001)]
    found = Names(clean_names(names[:1000])).found_in(pl.Series(["Brand999 Inc.", "brand999"]))
    assert found.tolist() == [True, False]
    with pytest.raises(TagtideError, match="at most 1,000"):
        clean_names(names)


@pytest.mark.parametrize("name", ["🙂", "@", "https://acme.com/a/page", "x" * 101])
def test_a_name_that_could_never_match_is_refused(name):
    with pytest.raises(TagtideError, match="cannot be matched"):
        clean_names([name])


def test_exclusions_rule_posts_out_and_the_names_are_the_keywords(workspace):
    topic = add_topic(workspace, "apple", match=["Apple", "iphone", "-big apple"], exclude=["pie"])
    assert topic.keywords == ("apple", "iphone")
    texts = ("Apple shares", "apple pie", "the Big Apple", "pears", "", None)
    assert accepts(topic, *texts) == [True, False, False, False, False, False]
