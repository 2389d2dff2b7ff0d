from unittest.mock import Mock

import pytest

from tagtide.collector import inbox
from tagtide.collector.reader import identity
from tagtide.collector.running import collect
from tagtide.collector.state import State
from tagtide.errors import TagtideError
from tagtide.jobs.inbox import drain
from tagtide.sources.x.api import Api
from tagtide.sources.x.search import Search
from tagtide.windows import Window
from tests.fakes import x as fake_x
from tests.fakes.timeline import made_up, now, spread
from tests.live.support import (
    follow,
    hours_ago,
    lost,
    matched,
    table,
    until,
    use_x,
)


def test_a_passing_fault_with_status_200_does_not_end_sampling(workspace, x, monkeypatch):
    window, search = hours_ago(2), x._search
    faults = [(200, {"errors": [{"title": "Service Unavailable"}]})]
    monkeypatch.setattr(x, "_search", lambda request: faults.pop() if faults else search(request))
    ids = x.add(spread(["the flood"] * 20, window.start, window.end))
    use_x(workspace, x, starts=window.start)
    follow(workspace, window, budget=500, max_posts=20)
    collect(workspace, window)
    drain(workspace)
    assert (faults, matched(workspace)) == ([], ids)


def test_nothing_after_the_period_is_bought_while_its_end_is_caught_up(workspace, x):
    window = hours_ago(3)
    ids = x.add(spread(["the flood"] * 40, window.start, window.shifted(1).end))[:20]
    ledger = use_x(workspace, x, starts=window.start, period="1h")
    follow(workspace, window, budget=500, max_posts=20)
    with pytest.raises(TagtideError, match="period is over"):
        collect(workspace, until(now()))
    drain(workspace)
    assert matched(workspace) == ids
    assert set(ledger.by_purpose()) == {"refills", "sampling"}


def test_a_refill_counts_posts_that_matched_in_a_link(workspace, x):
    window = hours_ago(2)
    x.add(spread(["see https://t.co/a"] * 300, window.start, window.end), link="acme.com")
    ledger = use_x(workspace, x, starts=window.start)
    follow(workspace, window, ["acme.com"], budget=30, max_posts=1)
    half = Window(window.start, window.start + window.length / 2)
    holes = [{"start": half.start, "end": half.end, "cause": None}]
    cursor = {"covered": window.end, "sampled": window.end, "holes": holes}
    state = State(identity=identity(ledger.source), until=window.start, cursor=cursor)
    inbox.commit(workspace, "source", state)
    collect(workspace, window)
    drain(workspace)
    assert len(matched(workspace)) == x.posts_billed == 30


def test_a_search_is_refunded_only_if_x_surely_did_not_serve_it(workspace, x, monkeypatch):
    window = hours_ago(2)
    x.add(spread(made_up(300), window.start, window.end))
    ledger = use_x(workspace, x, starts=window.start)
    search = Search(api := Api(ledger.source), ledger, "sampling", window, 1000)
    x.search_refusals += [fake_x.UNAVAILABLE, (200, {"errors": [{"title": "Internal Error"}]})]
    for said in ("503", "Internal Error"):
        with pytest.raises(TagtideError, match=said):
            search.page("flood", window, 100)
    assert ledger.spent() == 0

    x.search_refusals += [None, None, fake_x.RATE_LIMITED]
    assert search.slice(window, 1, 300)["weight"].to_list() == [3] * 100
    assert ledger.spent() == pytest.approx(x.bill)

    monkeypatch.setattr(api, "page", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        search.page("flood", window, 100)
    assert ledger.spent() == pytest.approx(x.bill + 0.5)


def test_a_refused_sample_query_names_its_setting(workspace, x):
    window = hours_ago(2)
    use_x(workspace, x, starts=window.start, sample_query="the")
    follow(workspace, window, keywords=[], max_posts=20)
    with pytest.raises(TagtideError, match=r"non-stopword.*source\.sample_query"):
        collect(workspace, window)


def test_downtime_is_refilled_from_each_windows_own_money_and_sampled_by_search(workspace, x):
    first, last = hours_ago(4), hours_ago(2)
    x.add(spread(made_up(9000), first.start, last.end))
    ledger = use_x(workspace, x, starts=first.start, limit=24, period="1d")
    follow(workspace, first, budget=1000, max_posts=60)
    x.renamed = True
    x.search_refusals.append(fake_x.RATE_LIMITED)
    collect(workspace, first)
    collect(workspace, last)
    drain(workspace)

    counts = "select count(*) as n from {} where window_start < '{}' group by window_start"
    assert table(workspace, counts.format("samples", last.end))["n"].to_list() == [60] * 3
    tracked = table(workspace, counts.format("matches", last.end))["n"]
    assert len(tracked) == 3
    assert tracked.is_between(100, 160).all()
    assert table(workspace, "from samples")["weight"].sum() == pytest.approx(9000)
    assert lost(workspace)["cause"].str.contains("not running; no money").sum() >= 3
    assert x.bill <= ledger.spent()


def test_the_walk_runs_on_search_within_the_samples_money(workspace, x):
    window = hours_ago(2)
    x.add(spread(made_up(20_000), window.start, window.end))
    use_x(workspace, x, starts=window.start)
    follow(workspace, window, keywords=[], max_posts=1200, sampler="weighted-walk")
    collect(workspace, window)
    drain(workspace)
    sample = table(workspace, f"from samples where window_start = '{window.start}'")
    assert 30 < sample.height < x.posts_billed <= 1200
    assert sample["weight"].sum() == pytest.approx(20_000)


def test_search_filters_a_window_for_many_keywords(workspace, x):
    window = hours_ago(2)
    texts = made_up(150)
    x.add(spread(texts, window.start, window.end))
    ledger = use_x(workspace, x, starts=window.start)
    keywords = [text.split()[-1] for text in texts[:120]]
    found = Search(Api(ledger.source), ledger, "tracking", window, 500).filter(window, keywords)
    assert found["keywords"].explode().to_list() == keywords
