"""What the report says, read from its HTML."""

import re
from datetime import UTC, date, datetime, timedelta
from html import unescape

import polars as pl
import pytest

from tagtide.errors import TagtideError
from tagtide.jobs.recall import topic_recall
from tagtide.jobs.report import redo_reports, write_report
from tagtide.report import wording
from tagtide.store.erasure import erase_posts
from tests.report.invented import (
    FIRST_DAY,
    HOUR,
    Days,
    gap,
    hours,
    keyword,
    post,
    start_of,
    store,
    window,
)

SECOND_DAY = FIRST_DAY + timedelta(1)


def html_of(path, section):
    return re.search(rf'<section id="{section}">.*?</section>', path.read_text("utf-8"), re.S)[0]


def text_of(path, section="summary"):
    visible = re.sub(r"<svg.*?</svg>|<[^>]+>", " ", html_of(path, section), flags=re.S)
    return " ".join(unescape(visible).split())


def test_a_healthy_day_has_the_recall_that_other_commands_quote(workspace):
    quiet_then_busy = [*hours(12, on_topic=10, missed=30), *hours(on_topic=100, missed=10)[12:]]
    store(workspace, windows=quiet_then_busy + hours(day=1, on_topic=7))
    path = write_report(workspace, FIRST_DAY)
    assert "healthy On-topic posts 1,320 of 2,640 tracked Missed 480" in text_of(path)
    assert str(topic_recall(workspace, "floods", until=start_of(1))) in text_of(path, "volume")
    assert "tagtide run daily" in text_of(path, "events")


def test_outages_are_cut_to_the_day_counted_once_and_drawn_in_place(workspace):
    noon = start_of() + 12 * HOUR
    gaps = [gap(start_of() - 5 * HOUR, 6 * HOUR), gap(noon, 3 * HOUR), gap(noon + HOUR, HOUR)]
    store(workspace, windows=hours(), gaps=[*gaps, gap(noon + 6 * HOUR, HOUR, refilled=True)])
    path = write_report(workspace)
    assert "serious problems" in text_of(path)
    assert "3 outages, 4 hours in all, were not refilled" in text_of(path)
    assert "1 outage was refilled" in text_of(path)
    assert html_of(path, "volume").count('<path d="M500,0h125v200h-125Z"') == 2


@pytest.mark.parametrize(
    ("windows", "said"),
    [
        (hours(missed=None), "Recall is not known. There was no sample."),
        (hours(missed=900), "Recall was low"),
        (hours(1, on_topic=4, missed=2), "Recall is vague"),
        (hours(5) + hours()[7:], "Windows are missing for 2 hours."),
    ],
)
def test_what_is_wrong_is_at_the_top(workspace, windows, said):
    store(workspace, windows=windows)
    summary = text_of(write_report(workspace))
    assert said in summary
    assert "healthy" not in summary


def test_a_fault_of_one_topic_names_it(workspace):
    store(workspace, windows=hours() + hours(topic="fires", missed=900))
    path = write_report(workspace)
    assert "fires: Recall was low" in text_of(path)
    assert re.search(
        "fires 1,920 about 21,600 8%.*floods 1,920 about 480 80%", text_of(path, "topics")
    )


def test_a_followed_topic_that_stopped_or_never_began_is_not_healthy(workspace):
    workspace.change_settings({"source": {"kind": "bluesky"}})
    topic = {"version": 1, "created_at": start_of(-9), "status": "followed", "kind": "match"}
    topic |= {"definition": "{}", "quality": "{}", "fingerprint": ""}
    topics = [topic | {"topic": name} for name in ("floods", "fires", "storms")]
    store(workspace, topics=topics, windows=hours(9) + hours(day=-3, topic="fires"))
    summary = text_of(write_report(workspace))
    assert "fires: Nothing has been tracked since 27 Feb 00:00." in summary
    assert "storms: It was not tracked" in summary
    assert "ended at 1 Mar 09:00" in summary


def test_imports_alone_claim_no_recall_and_no_health(workspace):
    store(workspace, posts=[post(n, "Rain", is_imported=True) for n in range(7, 1000, 25)])
    path = write_report(workspace)
    assert path.name == "2026-03-01.html"
    assert "These posts were imported Imported posts 40" in text_of(path)
    assert "00:30 to 01:00\n2 posts" in html_of(path, "volume")
    assert not re.search("Recall|healthy|Budget", path.read_text("utf-8").partition("<body>")[2])


def test_a_day_without_events_says_why(workspace):
    days = Days()
    days.day(posts=3, note="There were too few posts.")
    days.store(workspace)
    assert "No group of posts stood out as an event. There were too few posts." in text_of(
        write_report(workspace), "events"
    )


def test_a_day_keeps_its_ranks_and_a_range_adds_up_each_story(workspace):
    days = Days().event("Weather", 900, usual=880.0, status="continuing").event("Dam", 50)
    days.event("Dam bursts", 400, day=1, story="Dam", status="continuing", usual=50.0)
    days.event("Copies", 3_000, day=1, texts=2).story("Weather", "Weather", "faded", 1)
    days.event("Unlinked", 5, day=1, story=None, status=None, at_least=True).store(workspace)
    day = write_report(workspace)
    assert re.search(
        "Dam bursts continuing 400 posts 8.0× its usual.*Copies.*2 distinct texts.*Unlinked",
        text_of(day),
    )
    assert "at least 5" in text_of(day, "events")
    assert "Weather 900 faded" in text_of(day, "stories")
    both = text_of(write_report(workspace, FIRST_DAY, SECOND_DAY), "events")
    assert "4 stories" in both
    assert "1 Dam bursts 450 posts over 2 days 400 on 2 Mar" in both


def test_the_map_links_the_tags_that_share_posts(workspace):
    tagsets = 5 * [["dam", "flood"]] + 3 * [["dam", "help"]] + [["dam", "once"]] + 2 * [["alone"]]
    posts = [post(n, "Water", tags=tags) for n, tags in enumerate(tagsets)]
    Days().event("Dam", posts=posts).store(workspace)
    events = html_of(write_report(workspace), "events")
    assert re.findall(r'title="#(\w+): (\d)', events) == [
        ("dam", "9"),
        ("flood", "5"),
        ("help", "3"),
    ]
    assert re.search('<g class="link">(.*?)</g>', events)[1].count("<line") == 2


def test_keywords_show_when_they_were_tracked_and_their_yield(workspace):
    times = [start_of() + hour * HOUR for hour in (*range(6), *range(12, 18))]
    tracked = [keyword(start, "levee", 5) for start in times] + [keyword(start_of(), "dud", 0)]
    store(workspace, windows=hours(), keywords=tracked)
    path = write_report(workspace)
    assert text_of(path, "keywords").endswith("levee 12 60 50% dud 1 0 –")
    bands = re.search('<g class="tracked">(.*?)</g>', html_of(path, "keywords"))[1]
    assert re.findall(r"M(\d+),0h(\d+)", bands) == [("0", "250"), ("500", "250")]


def test_money_counts_a_shared_sample_once(workspace):
    source = {"kind": "x", "limit": 500, "period": "30d", "starts": start_of()}
    workspace.change_settings({"source": source})
    store(workspace, windows=hours(budget=160) + hours(topic="fires", budget=320))
    budget = text_of(write_report(workspace), "budget")
    assert f"about ${24 * (160 + 160 + 100) * 0.005:.2f}" in budget
    assert "fires 320 3,840 50% 50% 0 of 24 $19.20 floods 160 3,840 50% 100% 24 of 24" in budget


def test_days_follow_the_time_zone_when_the_clocks_change(workspace):
    workspace.change_settings({"time_zone": "Europe/Madrid"})
    start = datetime(2026, 3, 28, tzinfo=UTC)
    store(workspace, windows=[window(start + hour * HOUR, on_topic=1) for hour in range(72)])
    path = write_report(workspace, date(2026, 3, 29))
    assert "On-topic posts 23 of" in text_of(path)
    assert "29 Mar 01:00 to 03:00" in html_of(path, "volume")


@pytest.mark.parametrize(("run", "said"), [("demo", "generated"), ("trial", "Replayed from")])
def test_posts_that_were_not_collected_live_are_marked(workspace, run, said):
    replay = {"run": run, "sample_run": run, "recording": "a.csv", "settings": "{}", "number": 1}
    store(workspace, runs=[replay], windows=hours(run=run))
    path = write_report(workspace)
    assert path == workspace.reports / run / "2026-03-01.html"
    assert said in re.search("<header>.*</header>", path.read_text("utf-8"), re.S)[0]


def test_an_erased_post_leaves_every_stored_report_of_its_day(workspace):
    days = Days().event("Dam", posts=[post(1, "A secret"), post(2, "Water")])
    days.event("Fire", day=1).store(workspace)
    stale = {write_report(workspace, FIRST_DAY), write_report(workspace, FIRST_DAY, SECOND_DAY)}
    write_report(workspace, SECOND_DAY)
    assert all("A secret" in path.read_text("utf-8") for path in stale)
    with workspace.store.write() as session:
        erase_posts(session, pl.DataFrame({"source": ["bluesky"], "id": ["1"]}))
    assert set(redo_reports(workspace, [FIRST_DAY])) == stale
    for path in stale:
        assert "Water" in text_of(path, "events")
        assert "secret" not in path.read_text("utf-8")


def test_the_command_prints_the_path(workspace, tagtide, tmp_path):
    store(workspace, windows=hours(48))
    stored = workspace.reports / "live" / "2026-03-01_2026-03-02.html"
    assert tagtide("report", "--from", FIRST_DAY).out == f"{stored}\n"
    assert tagtide("report", "--day", FIRST_DAY, "--out", tmp_path / "mine.html").code == 0
    assert "Sunday 1 March 2026" in (tmp_path / "mine.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--day 2020-01-01", "Its latest day is 2026-03-01"),
        ("--from 2026-03-02 --to 2026-03-01", "comes after"),
        ("--from 2000-01-01", "at most 3,660 days"),
        ("--day 9999-12-31", "at most"),
        ("--to 2026-03-01", "needs --from"),
        ("--day 2026-03-01 --from 2026-03-01", "either"),
        ("--run other", "no run 'other'"),
        ("--out tagtide.toml", "HTML file"),
    ],
)
def test_a_bad_request_is_refused(workspace, tagtide, arguments, said):
    store(workspace, windows=hours())
    result = tagtide("report", *arguments.split())
    assert (result.code, result.out) == (1, "")
    assert said in result.err
    assert not workspace.reports.exists()


def test_an_empty_workspace_is_told_how_to_get_posts(workspace):
    with pytest.raises(TagtideError, match="nothing to report yet"):
        write_report(workspace)


def test_rounding_never_claims_all_or_nothing():
    shares = [0, 0.001, 0.5, 0.999, 1]
    assert list(map(wording.percent, shares)) == ["0%", "<1%", "50%", ">99%", "100%"]
