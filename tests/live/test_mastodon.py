import pytest

from tagtide.collector import collected_until, collector_health
from tagtide.collector.running import collect
from tagtide.errors import TagtideError
from tagtide.jobs.compliance import check_compliance
from tagtide.jobs.inbox import drain
from tests.fakes.timeline import made_up, now, seconds, spread
from tests.live.support import (
    caught_up,
    collecting,
    eventually,
    follow,
    hours_ago,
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
def test_an_outage_is_refilled_from_the_timelines(workspace, mastodon, fault):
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
    assert table(workspace, "from gaps")["refilled"].to_list() == [True]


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
