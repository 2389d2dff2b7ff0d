import json
from datetime import timedelta

import pytest

from tagtide.readers import messages, read_posts
from tests.data import real
from tests.files.samples import (
    ISO,
    NOON,
    POSTS,
    TWITTER,
    V2,
    account,
    commit,
    delete_notice,
    status,
    tweet,
    write_lines,
)

BIG = 1380242611781386245


@pytest.fixture
def read(tmp_path):
    return lambda *records, **options: read_posts(write_lines(tmp_path / "f", records), **options)


@pytest.mark.parametrize(
    ("name", "source", "kept"),
    [
        ("twitter_v1_sample_2019.jsonl", "x", 32),
        ("twitter_v1_sample_2011.jsonl", "x", 16),
        ("twitter_v1_filter_2015.jsonl", "x", 16),
        ("x_api_v2_response.json", "x", 10),
        ("twarc2_pages.jsonl", "x", 30),
        ("twarc2_flat.jsonl", "x", 25),
        ("twarc2_stream_cut.jsonl", "x", 7),
        ("twarc_csv.csv", "x", 30),
        ("snscrape.jsonl", "x", 30),
        ("tweets.js", "x", 30),
        ("zeeschuimer_x.ndjson", "x", 12),
        ("bluesky_jetstream.jsonl", "bluesky", 17),
        ("bluesky_search_posts.json", "bluesky", 25),
        ("mastodon_tag_timeline.json", "mastodon", 4),
        ("mastodon_local_timeline.json", "mastodon", 10),
    ],
)
def test_real_files_are_recognised(name, source, kept):
    posts, report, _ = read_posts(real(f"formats/{name}"), need=("text", "created_at"))
    assert posts["source"].to_list() == [source] * kept
    assert report.read == kept + report.repeated + report.skipped + report.notices


def test_twarc_csv_gives_the_posts_of_the_pages_it_was_made_from():
    pages, table = (
        read_posts(real(f"formats/{name}")).posts.drop("url")
        for name in ("twarc2_pages.jsonl", "twarc_csv.csv")
    )
    assert table.rows() == pages.rows()


def test_v1_retweet_has_the_whole_original_and_its_tags(read):
    whole = {"full_text": "a &amp; b #End", "entities": {"hashtags": [{"text": "End"}]}}
    original = tweet(1, "a &amp;…", extended_tweet=whole)
    posts = read(tweet(BIG, "RT @bo: a…", retweeted_status=original)).posts
    assert posts.select("id", "created_at", "text", "tags", "repost_of", "url").row(0) == (
        *(str(BIG), NOON, "RT @bo: a & b #End", ["end"], "1"),
        f"https://x.com/ann/status/{BIG}",
    )


def test_the_platforms_own_tags_win_over_the_text(read):
    assert read(tweet(1, "#a #b", tags=["B"])).posts["tags"].to_list() == [["b"]]


@pytest.mark.parametrize("word", ["tweet", "post"])
def test_v2_long_posts_and_retweets_in_both_spellings(word):
    note = {"text": "all of it #Long", "entities": {"hashtags": [{"tag": "Long"}]}}
    original = {"id": "1", "text": "all…", f"note_{word}": note}
    retweet = {
        "id": "2",
        "text": "RT @bo: al…",
        "created_at": ISO,
        f"referenced_{word}s": [{"type": "retweeted", "id": "1"}],
    }
    around = {"includes": {f"{word}s": [original]}, "matching_rules": [{"tag": "ours"}]}
    lines = [{"data": retweet, **around}, {"errors": []}, {"data": [original, retweet], **around}]
    entries = messages.x_v2([json.dumps(line) for line in lines] + ["{"])
    assert entries.select("line", "kind", "text", "tags").rows() == [
        (0, "post", "RT @bo: all of it #Long", ["long"]),
        (1, "other", None, []),
        (2, "post", "all of it #Long", ["long"]),
        (2, "post", "RT @bo: all of it #Long", ["long"]),
        (3, "malformed", None, []),
    ]


def test_a_v2_post_with_no_time_takes_the_one_in_its_id(read):
    posts = read({"id": str(BIG), "text": "a", "edit_history_tweet_ids": []}).posts
    assert f"{posts['created_at'][0]:%F %T}" == "2021-04-08 19:34:16"


def test_scrapers_retweets_are_whole(read):
    original = {"id": 1, "rawContent": "whole #a", "hashtags": ["a"]}
    scraped = {"id": BIG, "conversationId": 1, "date": ISO, "rawContent": "RT @bo: wh…"}
    note = {"note_tweet_results": {"result": {"text": "whole #a"}}}
    hidden = {"tweet": {"legacy": {"id_str": "1", "full_text": "wh…"}, "note_tweet": note}}
    legacy = {"id_str": "3", "created_at": TWITTER, "full_text": "RT @bo: wh…"}
    seen = {"legacy": legacy | {"retweeted_status_result": {"result": hidden}}}
    posts = read(
        scraped | {"retweetedTweet": original}, {"source_platform": "twitter.com", "data": seen}
    ).posts
    assert posts.select("id", "text", "tags", "repost_of").rows() == [
        (str(BIG), "RT @bo: whole #a", ["a"], "1"),
        ("3", "RT @bo: whole #a", ["a"], "1"),
    ]


def test_deletes_apply_in_any_order_and_take_retweets_along(read):
    retweet = tweet(4, retweeted_status=tweet(1))
    reading = read(delete_notice(1), tweet(1), tweet(2), tweet(3), retweet, delete_notice(3))
    assert reading.posts["id"].to_list() == ["2"]
    assert (reading.report.deleted, reading.report.notices) == (3, 2)


def test_limit_notices_become_one_gap_for_each_spell(read):
    start = int(NOON.timestamp()) * 1000
    limits = [{"limit": {"track": 9, "timestamp_ms": str(start + s * 1000)}} for s in (30, 600)]
    gaps = read(tweet(1), {"limit": {"track": 2}}, *limits).gaps
    spans = [(a - NOON, b - NOON) for a, b in gaps.select("gap_start", "gap_end").rows()]
    assert spans == [(timedelta(0, 0), timedelta(0, 31)), (timedelta(0, 600), timedelta(0, 601))]


def test_both_jetstream_protocols_give_the_same_post():
    card = {"external": {"title": "Title", "description": "About"}}
    v1 = commit(
        "k",
        text="Fire #News",
        langs=["pt-BR"],
        tags=["Extra"],
        facets=[{"features": [{"uri": "u"}, {"tag": "News"}]}],
        embed={"media": card, "record": {"record": {"uri": f"at://b/{POSTS}/q"}}},
    )
    payload = {"$type": f"{V2}#commit", "seq": 7, "did": v1["did"], "time": ISO, **v1["commit"]}
    pictures = commit("p", embed={"images": [{"alt": ""}, {"alt": "A dog"}]})
    entries = messages.jetstream([json.dumps(m) for m in (v1, {"payload": payload}, pictures)])
    post = (f"at://did:plc:a/{POSTS}/k", NOON, "Fire #News\nTitle\nAbout", "pt", ["news", "extra"])
    assert entries.select("id", "created_at", "text", "lang", "tags").rows()[:2] == [post, post]
    assert entries["quote_of"].to_list() == [f"at://b/{POSTS}/q"] * 2 + [None]
    assert (entries["seq"][1], entries["text"][2]) == (7, "A dog")


def test_jetstream_edits_deletes_and_takedowns(read):
    posts = read(
        commit("edited", text="old"),
        commit("deleted", text="deleted"),
        commit("1", did="closed", text="before"),
        commit("1", did="slow", text="throttled"),
        commit("edited", "update", second=5, text="new"),
        commit("deleted", "delete"),
        account("closed", "deactivated", second=5),
        account("slow", "throttled", second=5),
        commit("2", did="closed", second=9, text="back again"),
    ).posts
    assert posts["text"].to_list() == ["new", "throttled", "back again"]
    assert posts["created_at"][0] == NOON


def test_odd_messages_are_counted_and_cost_nothing_else():
    odd = commit("odd", text="half \ud83d", facets=3, langs="en", embed=[1])
    lines = ["", "[1]", json.dumps(commit("k", text=None)), json.dumps(odd)]
    entries = messages.jetstream(lines)
    assert entries["kind"].to_list() == ["malformed", "other", "malformed", "post"]
    assert entries["text"][3] == "half "
    assert messages.jetstream([]).is_empty()


def test_mastodon_html_frames_and_privacy():
    html = '<p>a &lt;b&gt;<br />c <a href="x">#<span>Tag</span></a></p><p>d&#39;e</p>'
    edited = status(1, html, spoiler_text="CW", tags=[{"name": "Tag"}])
    lines = [
        {"event": "status.update", "payload": json.dumps(edited)},
        {"event": "delete", "payload": "1"},
        status(2, visibility="direct"),
    ]
    entries = messages.mastodon([json.dumps(line) for line in lines])
    assert entries.select("kind", "id").rows() == [("post", "1"), ("delete", "1"), ("private", "2")]
    assert entries.select("text", "tags", "author", "is_edit").row(0) == (
        ("CW\n\na <b>\nc #Tag\n\nd'e", ["tag"], "ann@a.example", True)
    )


def test_mastodon_posts_are_told_apart_by_uri_across_servers(read):
    elsewhere = status(1, "<p>other</p>", uri="https://b.example/1")
    posts = read(status(1), status(99, uri=status(1)["uri"]), elsewhere).posts
    assert posts["text"].to_list() == ["hi", "other"]
    assert posts["id"].n_unique() == 2


def test_a_label_added_to_platform_json_can_be_kept(read):
    posts = read(
        tweet(1, Label="yes"), delete_notice(9), tweet(2, Label="no"), keep=["label"]
    ).posts
    assert posts.select("source", "label").rows() == [("x", "yes"), ("x", "no")]
