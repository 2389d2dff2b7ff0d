"""`status` and alerts."""

from datetime import timedelta

import polars as pl
import pytest

from tagtide.collector import Health
from tagtide.faults import TopicFaults
from tagtide.jobs import status as status_job
from tagtide.jobs.alerts import send_alerts
from tagtide.jobs.runs import Run
from tagtide.jobs.status import status
from tagtide.jobs.topics import load_topic
from tagtide.posts import as_posts
from tagtide.sources.recording import Recording
from tagtide.tasks.sample import judge_sample, sample
from tagtide.tasks.score import score
from tagtide.tasks.select import select
from tagtide.tasks.track import track
from tests import support
from tests.fakes.timeline import now, spread
from tests.live.support import hours_ago
from tests.support import add_trouble, held_by_another_program

WELL = {
    "error": None, "is_final": False, "skipped": 0, "late": 0, "spent": None, "limit": None,
    "disk_mb_per_day": 12.0, "refused": {}, "notes": [],
}  # fmt: skip


@pytest.fixture
def health(workspace, monkeypatch):
    """Sets what the collector reports, as if it were running."""

    def report(**changes):
        health = Health(**WELL | {"last_post": now()} | changes)
        monkeypatch.setattr(status_job, "collector_health", lambda _: health)

    workspace.change_settings({"source": {"kind": "bluesky", "urls": ["ws://127.0.0.1:1"]}})
    report()
    with workspace.lock("collector"):
        yield report


@pytest.fixture
def webhook(workspace):
    with support.webhook() as (url, received):
        workspace.change_settings({"alerts.urls": [url]})
        yield received


def play(workspace, *hours):
    """Each argument is one hour's texts, and the last of them has just ended."""
    add_trouble(workspace)
    workspace.change_settings(
        {"sampling.rate": 1, "tracking.method": "manual", "tracking.manual": ["flood"]}
    )
    windows = [hours_ago(count) for count in range(len(hours), 0, -1)]
    posts = pl.concat(
        spread(texts, w.start, w.end) for texts, w in zip(hours, windows, strict=True)
    )
    recording = Recording(as_posts(posts.with_row_index("id").with_columns(source=pl.lit("s"))))
    run, topic = Run(workspace.settings()), load_topic(workspace, "trouble")
    for window in windows:
        sample.fn(workspace, run, recording, window)
        track.fn(workspace, run, topic, recording, window, select.fn(workspace, run, topic, window))
        judge_sample.fn(workspace, run, topic, window)
        score.fn(workspace, run, topic, window, recording)


def keys(workspace):
    return [problem.key for problem in status(workspace, patience=0.1).problems]


def test_a_healthy_workspace_exits_with_zero(tagtide, workspace, health):
    play(workspace, ["a flood"] * 9 + ["a quake"])
    result = tagtide("status")
    assert result.code == 0
    assert "9 on topic" in result.out
    assert "90.0%" in result.out
    assert "12 MB a day" in result.out


def test_a_source_that_nothing_reads_needs_attention(tagtide, workspace):
    workspace.change_settings({"source": {"kind": "bluesky", "urls": ["ws://127.0.0.1:1"]}})
    result = tagtide("status")
    assert result.code == 1
    assert "Start `tagtide serve`" in result.out


def test_the_holder_of_the_database_is_named(workspace):
    with held_by_another_program(workspace) as holder:
        [problem] = status(workspace, patience=0.1).problems
    assert f"PID {holder.pid}" in problem.message


def test_low_recall_and_failing_topics_need_attention(workspace):
    play(workspace, ["a flood"] + ["a quake"] * 30)
    faults = TopicFaults()
    with faults.guard("other"):
        raise ValueError("no")
    faults.save(workspace)
    assert keys(workspace) == ["recall:trouble", "topic:other"]


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ({"last_post": now() - timedelta(hours=3)}, "The last post came 3 h ago"),
        ({"error": "The token was refused.", "is_final": True}, "The token was refused."),
        ({"spent": 280.0, "limit": 300.0}, "$280.00 of $300.00"),
    ],
)
def test_each_incident_alerts_once(workspace, health, webhook, trouble, message):
    for reported in ({}, trouble, trouble, {}, trouble):
        health(**reported)
        send_alerts(workspace)
    assert len(webhook) == 2
    assert message in webhook[0]


def test_a_spike_alert_has_its_words_and_posts_but_pings_no_one(workspace, webhook):
    burst = [f"flood at the dam in Ely {n} @everyone <!channel>" for n in range(40)]
    play(workspace, *[["a flood"] * 5] * 4, burst)
    assert [problem.key for problem in send_alerts(workspace)] == ["spike:trouble"]
    assert send_alerts(workspace) == []
    [alert] = webhook
    assert "about 40 posts" in alert
    assert "dam, ely" in alert
    assert "- flood at the dam in Ely 0" in alert
    assert "@everyone" not in alert
    assert "<!channel>" not in alert


def test_an_alert_that_was_not_taken_is_sent_again(workspace, health, webhook):
    working = list(workspace.settings().alerts.urls)
    health(error="Stopped.", is_final=True)
    workspace.change_settings({"alerts.urls": ["json://127.0.0.1:1/"]})
    assert send_alerts(workspace) == []
    workspace.change_settings({"alerts.urls": working})
    assert len(send_alerts(workspace)) == len(webhook) == 1
