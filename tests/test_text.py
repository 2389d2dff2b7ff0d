import random
import unicodedata

import numpy as np
import polars as pl
import pytest
import yaml

from tagtide.chance import lottery
from tagtide.posts import POST, as_posts
from tagtide.text import hashtags, keywords_in, words
from tagtide.text.hashtags import written_hashtags
from tagtide.text.index import index_words
from tests.data import real


def applied(expression, *texts):
    frame = pl.DataFrame({"text": texts}, schema={"text": pl.String})
    return frame.select(expression(pl.col("text"))).to_series().to_list()


def vocabulary(texts, langs=None):
    return index_words(pl.Series(texts), langs and pl.Series(langs)).vocabulary.to_list()


def matched(texts, keywords):
    return keywords_in(as_posts(pl.DataFrame({"text": texts})), keywords).to_list()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @someone: Fire at #Dock5 https://t.co/x1", ["dock5", "fire"]),
        (
            "Rock &amp; roll &lt;3 caf&eacute; &#70;lood &amp;amp;",
            ["café", "flood", "rock", "roll"],
        ),
        ("ＦＬＯＯＤ ｻｯｶｰ", ["flood", "サッカー"]),
        ("see pic.twitter.com/abc and www.example.org @a.bsky.social @b@c.social", ["see"]),
        ("任天堂の新作", ["任天", "任天堂", "天堂", "新作"]),
        ("महात्मा गांधी", ["गांधी", "महात्मा"]),
        ("", []),
    ],
)
def test_keyword_candidates(text, expected):
    assert vocabulary([text]) == expected


def test_stop_words_belong_to_their_language():
    assert vocabulary(["3 die in the war"]) == ["die", "war"]
    assert vocabulary(["die Flut war hoch"], ["de"]) == ["flut", "hoch"]
    assert vocabulary(["el incendio en la sierra"]) == ["incendio", "sierra"]


def test_text_without_spaces_matches_inside_a_run():
    texts = ["任天堂の新作", "我喜欢任天堂的游戏", "天堂と任天", "น้ำท่วมกรุงเทพ"]
    assert matched(texts, ["任天堂", "ท่วม"]) == [["任天堂"], ["任天堂"], [], ["ท่วม"]]


def test_words_match_whole_and_tags_only_as_tags():
    texts = ["ceasefire", "FIRE!", "#fire", "@fire http://a.com/fire", None]
    assert matched(texts, ["fire", "#Fire"]) == [[], ["fire"], ["fire", "#Fire"], [], []]
    assert matched(texts, ["#fire"]) == [[], [], ["#fire"], [], []]
    assert matched(texts, []) == [[]] * 5


def test_handles_and_domains_match_whole():
    texts = ["hi @Acme!", "@acme2 me@acme", "https://shop.acme.com/x", "notacme.com acme com"]
    assert matched(texts, ["@acme", "acme.com"]) == [["@acme"], [], ["acme.com"], []]


def test_matching_agrees_with_sets():
    rng = random.Random(1)
    pool = [f"w{number}" for number in range(12)]
    texts = [" ".join(rng.choices(pool, k=rng.randrange(6))) for _ in range(200)]
    keywords = list({" ".join(rng.sample(pool, rng.randint(1, 3))): 0 for _ in range(20)})
    expected = [[k for k in keywords if set(k.split()) <= set(text.split())] for text in texts]
    assert matched(texts, keywords) == expected


def test_index_holds_each_word_of_a_post_once():
    index = index_words(pl.Series(["rain rain wind", None, "wind", "hail"]), min_posts=1)
    assert index.vocabulary.to_list() == ["hail", "rain", "wind"]
    assert index.matrix.toarray().tolist() == [[0, 1, 1], [0, 0, 0], [0, 0, 1], [1, 0, 0]]
    assert applied(words, None) == [[]]


def test_stored_hashtags_are_folded_and_distinct():
    text = "#Flood #FLOOD ＃ｒａｉｎ it&#39;s #1 a#b #c#d #️⃣key"
    assert applied(hashtags, text, None) == [["flood", "rain"], []]


def test_hashtags_pass_twitters_conformance_cases():
    suite = yaml.safe_load(real("formats/twitter_text_extract.yml").read_text())["tests"]
    cases = [case for name in suite if name.startswith("hashtags") for case in suite[name]]
    expected = [[t if isinstance(t, str) else t["hashtag"] for t in c["expected"]] for c in cases]
    assert len(cases) > 60
    assert applied(written_hashtags, *(case["text"] for case in cases)) == expected


def test_hashtags_agree_with_twitter_on_real_posts():
    posts = pl.read_parquet(real("stream_twitter_sample_minutes.parquet"))
    whole = posts.filter(~pl.col("text").str.contains(r"…|\.\.\.$"))
    agreed = [
        set(ours) == {unicodedata.normalize("NFKC", tag).lower() for tag in theirs}
        for ours, theirs in whole.select(hashtags(pl.col("text")), "hashtags").iter_rows()
    ]
    assert np.mean(agreed) >= 0.995


def test_given_tags_are_kept_and_missing_ones_read():
    posts = as_posts(pl.DataFrame({"text": ["#a", "#b"], "tags": [["given"], None], "own": 1}))
    assert posts["tags"].to_list() == [["given"], ["b"]]
    assert posts.columns == [*POST, "own"]
    assert as_posts(pl.DataFrame()).shape == (0, len(POST))


def test_lottery_is_uniform_repeatable_and_independent_between_purposes():
    ids = pl.int_range(50_000, eager=True).cast(pl.String)
    draws = lottery(ids, "sample")
    assert np.abs(np.histogram(draws, 10, (0, 1))[0] - 5_000).max() < 300
    assert np.array_equal(lottery(ids[100:200], "sample"), draws[100:200])
    assert abs(np.corrcoef(draws, lottery(ids, "pace"))[0, 1]) < 0.02
