from contextlib import closing

import pytest

from tagtide.collector import collected_until, collector_health
from tagtide.collector.running import collect
from tagtide.errors import TagtideError
from tagtide.jobs.compliance import check_compliance
from tagtide.jobs.inbox import drain
from tagtide.jobs.sources import add_mastodon
from tagtide.sources.mastodon import MastodonFeed
from tagtide.sources.mastodon_api import seconds_until
from tests.fakes.mastodon import FakeMastodon
from tests.fakes.timeline import iso, made_up, now, seconds, spread
from tests.live.support import (
    caught_up,
    collecting,
    eventually,
    follow,
    hours_ago,
    lose_patience,
    lost,
    matched,
    post_now,
    table,
    today,
    until,
)


def use(workspace, fake, **more):
    workspace.change_settings({"source": {"kind": "mastodon", "urls": [fake.url], **more}})


def test_the_public_feed_is_sampled_and_matched_and_tag_streams_add_replies(workspace, mastodon):
    use(workspace, mastodon)
    follow(workspace, today(), ["flood", "#flood"], budget=10**6, rate=1, max_posts=10**6)
    with collecting(workspace, today()):
        caught_up(workspace)
        word, tag, other, gone = post_now(mastodon, ["a flood", "a #Flood & co", "river", "flood!"])
        [reply] = post_now(mastodon, ["yes #flood"], is_reply=True)
        mastodon.timeline.append(now(), ("new.kind", mastodon.statuses[word], "{}"))
        mastodon.edit(word, "a flood, edited")
        mastodon.delete(gone)
        caught_up(workspace)
    drain(workspace)
    assert matched(workspace) == sorted([word, tag, reply])
    assert sorted(table(workspace, "from samples")["post_id"]) == sorted([word, tag, other])
    texts = set(table(workspace, "from posts")["text"])
    assert texts == {"a flood, edited", "a #Flood & co", "river", "yes #flood"}


@pytest.mark.parametrize("fault", ["drop", "stall"])
def test_an_outage_is_refilled_from_the_timelines(workspace, mastodon, fault, monkeypatch):
    if fault == "stall":
        lose_patience(monkeypatch.setattr)
    use(workspace, mastodon)
    follow(workspace, today())
    with collecting(workspace, today()):
        caught_up(workspace)
        ids = post_now(mastodon, ["flood"])
        mastodon.refusals.append(503)
        mastodon.timeline_refusals.append(429)
        getattr(mastodon, fault)()
        ids += post_now(mastodon, made_up(200))[::5]
        caught_up(workspace)
    drain(workspace)
    assert matched(workspace) == sorted(ids)
    assert set(table(workspace, "from gaps")["refilled"]) == {True}


def test_missed_windows_are_read_and_a_refused_refill_is_a_gap(workspace, mastodon):
    use(workspace, mastodon)
    first = hours_ago(3)
    ids = mastodon.add(spread(made_up(200), first.start, now()))[::5]
    follow(workspace, first)
    collect(workspace, first)
    mastodon.timeline_refusals.append(404)
    collect(workspace, until(now()))
    drain(workspace)
    assert matched(workspace) == sorted(ids)
    assert "404" in lost(workspace)["cause"].item()


def test_a_rate_limit_does_not_start_a_refill_again(workspace, mastodon):
    use(workspace, mastodon)
    window = hours_ago(2)
    ids = mastodon.add(spread(made_up(100), window.start, window.end))[::5]
    follow(workspace, window, ["flood", "#flood", "#river"], budget=10**6)
    mastodon.timeline_refusals += [None, None, None, None, 429] * 3
    collect(workspace, window)
    drain(workspace)
    assert matched(workspace) == sorted(ids)
    assert len(mastodon.pages) == len(set(mastodon.pages))


def read_until(feed, moment):
    """The ids that a feed brings before it has passed the moment."""
    ids = []

    def is_past():
        arrivals = feed.read(moment)
        ids.extend([] if arrivals.stream is None else arrivals.stream["id"])
        return arrivals.position and arrivals.position > moment

    with closing(feed):
        eventually(is_past)
    return ids


def test_one_post_with_a_wrong_time_does_not_end_a_refill(workspace, mastodon):
    use(workspace, mastodon)
    window = hours_ago(2)
    ids = mastodon.add(spread(made_up(100), window.start, window.end))
    mastodon.statuses[ids[3]]["created_at"] = "2099-01-01T00:00:00.000Z"
    feed = MastodonFeed(workspace.settings().source, list, window.start, {})
    assert read_until(feed, window.end) == ids


def test_posts_that_a_silent_stream_held_back_are_refilled(workspace, mastodon):
    use(workspace, mastodon)
    source, since = workspace.settings().source, now()
    read_until(first := MastodonFeed(source, list, since, {}), since + seconds(0.1))
    ids = mastodon.add(spread(["flood"], since, since + seconds(0.1)))
    assert read_until(MastodonFeed(source, list, since, first.cursor()), since) == ids


def test_a_refused_subscription_is_retried_unless_the_token_is_wrong(workspace, mastodon):
    use(workspace, mastodon)
    follow(workspace, today())
    mastodon.subscription_refusals += [
        {"error": "An unexpected error occurred", "status": 500},
        {"error": "Access token does not have the required scopes", "status": 401},
    ]
    with pytest.raises(TagtideError, match="read:statuses"):
        collect(workspace, until(now() + seconds(30)))


def test_a_tag_with_accents_matches_though_the_server_strips_them(workspace, mastodon):
    use(workspace, mastodon, feed="hashtag")
    window = hours_ago(2)
    ids = mastodon.add(spread(["#Inundação"], window.start, window.end))
    follow(workspace, window, ["#inundação"])
    collect(workspace, window)
    drain(workspace)
    assert matched(workspace) == ids


def test_a_rate_limits_end_is_a_date_or_unix_seconds():
    end = now() + seconds(200)
    for reset in (iso(end), str(int(end.timestamp()))):
        assert 150 < seconds_until(reset) <= 200
    assert seconds_until("") == 0


def test_a_refill_ends_on_a_server_that_is_never_quiet(workspace, mastodon):
    use(workspace, mastodon)
    follow(workspace, today())
    mastodon.add(spread(["river"] * 14_000, now(), now() + seconds(70)))
    with collecting(workspace, today()):
        caught_up(workspace)
    assert collected_until(workspace) < mastodon.timeline.times[-1]


def test_tags_are_swapped_new_before_old(workspace, mastodon):
    use(workspace, mastodon, feed="hashtag")
    follow(workspace, today(), ["#flood"])
    with collecting(workspace, today()):
        caught_up(workspace)
        ids = post_now(mastodon, ["#flood", "flood", "#river"])[:1]
        caught_up(workspace)
        follow(workspace, today(), ["#river"])
        eventually(lambda: len(mastodon.subscriptions) == 3)
        ids += post_now(mastodon, ["#river", "#flood"])[:1]
        caught_up(workspace)
    drain(workspace)
    assert [len(streams) for streams in mastodon.subscriptions] == [1, 2, 1]
    assert matched(workspace) == sorted(ids)


def test_a_feed_that_is_switched_off_later_is_a_final_fault(workspace, mastodon):
    use(workspace, mastodon)
    follow(workspace, today())
    mastodon.switched_off.add(("live_feeds", "remote"))
    with pytest.raises(TagtideError, match="switched off its public feed"):
        collect(workspace, today())
    assert collector_health(workspace).is_final


def test_deletions_and_edits_missed_while_away_are_found_by_the_daily_check(workspace, mastodon):
    use(workspace, mastodon)
    window = hours_ago(2)
    gone, edited, *_ = mastodon.add(spread(["flood"] * 25, window.start, window.end))
    follow(workspace, window)
    collect(workspace, window)
    drain(workspace)
    mastodon.delete(gone, announce=False)
    mastodon.edit(edited, "flood, edited", announce=False)
    assert check_compliance(workspace) == 1
    assert sorted(table(workspace, "from posts")["text"]) == ["flood"] * 23 + ["flood, edited"]


def test_a_new_server_is_not_asked_about_the_old_ones_posts(workspace, mastodon):
    window = hours_ago(2)
    use(workspace, mastodon, starts=window.start.isoformat())
    ids = mastodon.add(spread(["flood"] * 3, window.start, window.end))
    follow(workspace, window)
    collect(workspace, window)
    drain(workspace)
    add_mastodon(workspace, mastodon.url + "/")
    assert workspace.settings().source.starts == window.start
    with FakeMastodon() as other:
        add_mastodon(workspace, other.url)
        assert check_compliance(workspace) == 0
    assert matched(workspace) == ids
