import json
from collections import Counter
from datetime import timedelta
from math import log

import numpy as np
import polars as pl
import pytest

from tagtide.errors import TagtideError
from tagtide.keywords import METHODS, Observed, Selection, observed, select_keywords, simulate
from tests.keywords.support import HOUR, SIGNS, classify, drifting_stream, posts_of, sampled

LEARNING = ("auto", "atm", "bh1", "bh2", "bh3")
USUAL = {
    "flood river": 30,
    "#flood bridge": 10,
    "quake #city": 20,
    "#city lunch": 200,
    "river walk": 60,
}


def choose(past, method="auto", max_keywords=5, budget=None, **options):
    return select_keywords(past, method=method, max_keywords=max_keywords, budget=budget, **options)


@pytest.mark.parametrize("method", LEARNING)
def test_every_method_finds_the_topics_word_and_knows_its_yield(method):
    chosen = choose([sampled(USUAL, weight=10.0)], method, 2, 700)
    assert len(chosen.keywords) == 2
    _, posts, on_topic = chosen.frame.row(by_predicate=pl.col("keyword") == "flood")
    assert (posts, on_topic) == pytest.approx((400, 400), rel=0.15)
    assert Selection.from_dict(json.loads(json.dumps(chosen.to_dict()))).frame.equals(chosen.frame)


@pytest.mark.parametrize("method", [*LEARNING, "manual"])
def test_pins_come_first_and_bans_hold_in_any_spelling(method):
    steering = {"pin": ["Walk river"], "ban": ["#FLOOD"], "manual": ["flood", "quake"]}
    chosen = choose([sampled(USUAL)], method, 3, **steering)
    assert chosen.keywords[0] == "Walk river"
    assert chosen.frame["expected_posts"][0] == pytest.approx(60, rel=0.1)
    assert 1 < len(chosen.keywords) <= 3
    assert "flood" not in " ".join(chosen.keywords)


@pytest.mark.parametrize("method", LEARNING)
def test_a_source_of_tags_gets_only_tags(method):
    past = [sampled(USUAL | {"tea": 2_000})]
    assert set(choose(past, method, tags_only=True).keywords) == {"#flood", "#city"}
    assert choose([sampled({"flood": 3})], method, tags_only=True).keywords == []


@pytest.mark.parametrize("method", LEARNING)
@pytest.mark.parametrize("counts", [None, {}, {"lunch": 40}, {"": 2}])
def test_without_an_on_topic_post_the_examples_choose(method, counts):
    past = [] if counts is None else [sampled(counts)]
    options = {"budget": 50, "classify": classify}
    assert choose(past, method, **options).keywords == []
    assert choose(past, method, pin=["ark"], **options).keywords == ["ark"]
    examples = posts_of(USUAL).select("text", "on_topic")
    assert "flood" in choose(past, method, examples=examples, **options).keywords


def test_the_start_looks_past_the_names_of_the_examples_stories():
    stories = {"saltby flood": 9, "saltby quake": 3, "marrow flood": 2, "marrow blaze": 4}
    examples = posts_of(
        stories | {"saltby": 9, "marrow": 9, "lunch": 40}, on_topic=[*stories, "saltby", "marrow"]
    )
    assert set(choose([], max_keywords=3, examples=examples).keywords) == {
        "saltby",
        "marrow",
        "flood",
    }


def test_examples_of_one_class_and_a_single_post_are_enough():
    examples = pl.DataFrame({"text": ["flood", "quake"], "on_topic": True})
    chosen = choose([], examples=examples, classify=classify)
    assert sorted(chosen.keywords) == ["flood", "quake"]
    assert chosen.expected_matches == 0
    assert choose([sampled({"flood lunch": 1})], classify=classify).keywords == ["flood"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "Use one of auto"),
        ({"max_keywords": 0}, "at least 1"),
        ({"budget": 0}, "at least 1"),
        ({"max_keywords": 1, "pin": ["a", "b"]}, "2 keywords are pinned"),
        ({"method": "manual"}, "has no keywords"),
    ],
)
def test_impossible_requests_are_explained(options, message):
    with pytest.raises(TagtideError, match=message):
        choose([], **options)


def test_bh2_and_bh3_rank_by_the_papers_formulas():
    sample = drifting_stream(1, 300).with_columns(weight=1.0)
    posts = [set(text.split()[:-1]) for text in sample["text"]]
    targets = [post for post, on in zip(posts, sample["on_topic"], strict=True) if on]
    everywhere, in_topic = (Counter(w for post in some for w in post) for some in (posts, targets))

    def likeness(keyword):
        near = Counter(word for post in posts if keyword in post for word in post)
        smoothed = {w: near[w] + 2000 * everywhere[w] / everywhere.total() for w in in_topic}
        return sum(n * log(smoothed[w] / (near.total() + 2000)) for w, n in in_topic.items())

    def odds(keyword):
        c, v, r, t = in_topic[keyword], everywhere[keyword], len(targets), len(posts)
        return (c + 0.5) / (r - c + 0.5) / ((v - c + 0.5) / (t - v - r + c + 0.5))

    for method, formula in {"bh2": likeness, "bh3": odds}.items():
        chosen = choose([Observed(HOUR, sample, pl.DataFrame(), [])], method, 8, min_posts=1)
        best = sorted(map(formula, in_topic), reverse=True)[:8]
        assert [formula(keyword) for keyword in chosen.keywords] == pytest.approx(best)


def test_a_word_that_floods_for_a_sliver_is_taken_only_if_the_budget_has_room():
    counts = {"flood": 100, "today odd": 1, "today": 99, "lunch": 2_000}
    past = [sampled(counts, on_topic=["flood", "today odd"])]
    assert choose(past, ban=["odd"]).keywords == ["flood"]
    assert choose(past, ban=["odd"], budget=1000).keywords == ["flood"]
    past = [sampled(counts | {"today odd": 20}, on_topic=["flood", "today odd"])]
    assert choose(past, ban=["odd"], budget=100).keywords == ["flood"]
    assert choose(past, ban=["odd"], budget=1000).keywords == ["flood", "today"]


def test_small_talk_is_no_keyword_however_large_the_budget():
    counts = {"flood": 100, "really odd": 30, "really": 100, "lunch": 200}
    past = [sampled(counts, on_topic=["flood", "really odd"])]
    assert choose(past, ban=["odd"], budget=10**6).keywords == ["flood"]


def test_two_words_are_paired_where_neither_will_do_alone():
    counts = {"power cut": 30, "power lunch": 200, "hair cut": 200}
    past = [sampled(counts, on_topic=["power cut"])]
    assert choose(past, budget=40).keywords == ["cut power"]
    assert "cut power" not in choose(past, budget=40, ban=["power cut"]).keywords


def test_the_classifier_settles_which_word_of_a_rare_post_matters():
    past = [sampled({"aardvark blaze zebra": 1, "lunch": 50})]
    assert choose(past, max_keywords=1, classify=classify).keywords == ["blaze"]


def test_a_new_story_displaces_an_old_one_but_a_quiet_hour_forgets_nothing():
    old = [sampled({"flood": 20, "lunch": 50}, hour) for hour in range(2)]
    new = [sampled({"quake": 20, "lunch": 50}, hour) for hour in range(2, 4)]
    assert choose(old + new, max_keywords=1).keywords == ["quake"]
    assert choose([*old, sampled({"lunch": 5}, 2), sampled({}, 3)]).keywords == ["flood"]


def test_a_post_both_sampled_and_tracked_counts_once():
    posts = posts_of({"flood": 200, "lunch": 200})
    sample = posts.gather_every(4).with_columns(weight=4.0)
    tracked = posts.filter("on_topic").with_columns(chance=1.0)
    chosen = choose([Observed(HOUR, sample, tracked, ["flood"])])
    assert chosen.expected_matches == pytest.approx(200, rel=0.02)
    halved = Observed(HOUR, sample.clear(), tracked[::2].with_columns(chance=0.5), ["flood"])
    assert choose([halved]).expected_matches == pytest.approx(200, rel=0.02)


def test_thinning_a_large_window_keeps_its_totals(monkeypatch):
    monkeypatch.setattr(observed, "_MOST_PROMISING", 500)
    monkeypatch.setattr(observed, "_LEAST_OTHERS", 500)
    kept = observed.thin(posts_of({"flood": 1000, "lunch": 5000}).with_columns(weight=2.0))
    assert kept.height < 1700
    totals = kept.group_by("on_topic").agg(pl.sum("weight")).sort("on_topic")["weight"]
    assert totals.to_list() == pytest.approx([10_000, 2_000], rel=0.1)


def test_memory_ends_at_a_number_of_posts(monkeypatch):
    monkeypatch.setattr(observed, "MEMORY_POSTS", 25)
    past = [sampled({sign: 10}, hour) for hour, sign in enumerate(SIGNS)]
    assert set(choose(past).keywords) == set(SIGNS[1:])


@pytest.fixture(scope="module")
def stream():
    return drifting_stream(10)


def run(posts, method="auto"):
    limits = {"sample_rate": 0.05, "max_keywords": 6, "budget": 50}
    options = {"manual": ["flood"], "classify": classify}
    return simulate(posts, window=timedelta(hours=1), method=method, **limits, **options)


def test_auto_beats_every_baseline_and_hindsight_beats_auto(stream):
    runs = {method: run(stream, method) for method in (*METHODS, "hindsight")}
    assert max(windows["tracked"].max() for windows in runs.values()) <= 50
    for measure in ("first_on_topic", "tracked_on_topic"):
        caught = {method: windows[measure][2:].sum() for method, windows in runs.items()}
        assert caught.pop("hindsight") >= caught["auto"]
        assert caught.pop("auto") > 1.2 * max(caught.values())


def test_neither_later_posts_nor_the_order_of_rows_change_a_window(stream):
    early = stream.filter(pl.col("created_at") < HOUR.shifted(5).start)
    shuffled = early[np.random.default_rng(0).permutation(early.height)]
    assert run(shuffled).equals(run(stream)[:5])
