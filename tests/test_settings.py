import json
from datetime import UTC, date, datetime, timedelta

import pytest

from tagtide.windows import Window, parse_duration


def test_a_topic_overrides_only_what_it_sets(tagtide, workspace):
    changes = ("tracking.max_keywords=7", "topics.a.budget=50", 'topics.a.pin=["x y"]', "window=2h")
    assert tagtide("settings", *changes).code == 0
    tracking = workspace.settings().tracking_for("a")
    assert (tracking.max_keywords, tracking.budget, tracking.pin) == (7, 50, ("x y",))
    assert workspace.settings().tracking_for("b").budget is None
    [shown] = json.loads(tagtide("settings", "window=", "--format", "json").out)
    assert shown["value"] == "1h"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("tracking.budgit=5", "tracking.budgit: no such setting"),
        ("tracking.budget=0", "greater than or equal to 1"),
        ("3h", "NAME=VALUE"),
        ("window=30", "such as 1h"),
        ("window=soon", "not a length of time"),
        ("time_zone=Mars", "Europe/Madrid"),
    ],
)
def test_a_bad_setting_is_refused_and_not_saved(tagtide, workspace, change, message):
    before = workspace.settings_file.read_text()
    assert message in tagtide("settings", change).err
    assert workspace.settings_file.read_text() == before


def test_one_item_need_not_be_a_list(tagtide, workspace):
    tagtide("settings", "alerts.urls=json://127.0.0.1/hook")
    assert workspace.settings().alerts.urls == ("json://127.0.0.1/hook",)


def test_alert_urls_are_not_printed(tagtide, workspace):
    assert "t0ken" not in tagtide("settings", 'alerts.urls=["slack://t0ken"]').out


def test_windows_start_at_multiples_from_the_epoch():
    window = Window.containing(datetime(2016, 9, 5, 3, tzinfo=UTC), parse_duration("7d"))
    assert window.start == datetime(2016, 9, 1, tzinfo=UTC)
    assert window.days() == [date(2016, 9, day) for day in range(1, 8)]


def test_a_day_follows_its_time_zone():
    day = Window.of_day(date(2026, 3, 29), "Europe/Madrid")
    assert (day.start, day.length) == (datetime(2026, 3, 28, 23, tzinfo=UTC), timedelta(hours=23))
