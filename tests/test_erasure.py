import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import duckdb
import polars as pl
import pytest

from tagtide.collector import inbox
from tagtide.collector.state import State
from tagtide.jobs import daily
from tagtide.jobs.days import Scope, batches, survey
from tagtide.jobs.erasure import forget, purge
from tagtide.jobs.importing import import_files
from tagtide.jobs.report import write_report
from tagtide.plan import Plan, TopicPlan, publish, published
from tagtide.posts import as_posts
from tagtide.settings import Sampling
from tagtide.store import Store, rewording
from tagtide.store.erasure import NOTICE_DAYS, edit_posts, erase_authors, erase_posts
from tagtide.store.posts import add_posts
from tagtide.workspace import Workspace
from tests.support import rows

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)
SECRET, SECRET_TAG = "Zqxwvutings", "kjhgfdsaqñ"
TRACES = (SECRET[:7], SECRET_TAG[:7])


def posts_of(*texts, start=0, **columns):
    frame = pl.DataFrame({"text": texts}).with_row_index("id", start)
    given = {"source": "test", "created_at": NOON} | columns
    return as_posts(frame.with_columns(**{name: pl.lit(v) for name, v in given.items()}))


def add(workspace, posts):
    with workspace.store.write() as session:
        return add_posts(session, posts)


def erase(workspace, *ids, source="test"):
    with workspace.store.write() as session:
        return erase_posts(session, pl.DataFrame({"source": source, "id": [*map(str, ids)]}))


def holders(workspace, *needles):
    """Each file whose bytes hold a needle, and each table or inbox file that does once unpacked."""
    contents = {p.name: p.read_bytes() for p in workspace.root.rglob("*") if p.is_file()}
    for path in workspace.inbox.glob("*.parquet"):
        contents[path.name] = pl.read_parquet(path).write_json().encode()
    with workspace.store.read() as session:
        for (table,) in session.rows("select table_name from duckdb_tables()"):
            contents[table] = str(session.rows(f"from {table}")).encode()
    return {
        name
        for name, data in contents.items()
        if any(n.lower().encode() in data.lower() for n in needles)
    }


@pytest.fixture(autouse=True, scope="module")
def uncompressed():
    """Compression would hide text that is still there from a search of the bytes."""
    connect = duckdb.connect

    def plainly(*arguments, config, **options):
        return connect(*arguments, config=config | {"force_compression": "uncompressed"}, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(duckdb, "connect", plainly)
        yield


@pytest.fixture
def used(reached, tmp_path):
    return Workspace(shutil.copytree(reached.root, tmp_path / "workspace"))


@pytest.fixture(scope="module")
def reached(tmp_path_factory, uncompressed):
    """A workspace in which one author's words have reached everything that they can."""
    tmp_path = tmp_path_factory.mktemp("erasure")
    workspace = Workspace(tmp_path / "workspace").create()
    places = [
        f"{a}{b}" for a in ("north", "south", "east") for b in ("gate", "field", "brook", "hill")
    ]
    theirs = [f"{SECRET} rally fills {place} #{SECRET_TAG} #rally" for place in places]
    others = [f"Flood reaches {place} #flood #rain" for place in places] + ["A quiet #rally"]
    posts = pl.concat([posts_of(*theirs, author="Ann"), posts_of(*others, start=100, author="bob")])
    posts.drop("source", "tags").write_parquet(tmp_path / "posts.parquet")
    import_files(workspace, [tmp_path / "posts.parquet"])
    scope = Scope(workspace, "live", "all")
    for batch in batches(scope, survey(scope, [NOON.date()]), workspace.settings().events):
        for step in (daily.LATTICE, daily.PARTITIONS, daily.EVENTS):
            step.bring_up_to_date(batch)
    daily.link_days(scope)
    write_report(workspace, NOON.date())

    keywords = [f"{SECRET.lower()} rally", "flood"]
    selection = {"frame": {"keyword": keywords}}
    topic = TopicPlan(topic="t", keywords=keywords, budget=9, languages=[], selection=selection)
    publish(
        workspace, Plan(window_start=NOON, window_end=NOON, sampling=Sampling(), topics=[topic])
    )
    window = {"run": "live", "topic": "t", "window_start": NOON}
    chosen = {
        "window_end": NOON,
        "chosen_for": NOON,
        "method": "auto",
        "max_keywords": 2,
        "rules": "",
    }
    with workspace.store.write() as session:
        session.insert("keywords", pl.DataFrame(window | {"keyword": keywords, "rank": [1, 2]}))
        session.insert(
            "selections", pl.DataFrame([window | chosen | {"detail": json.dumps(selection)}])
        )
        session.insert(
            "examples", pl.DataFrame({"topic": "t", "position": 0, "text": [theirs[0], others[0]]})
        )
        session.rows(
            "insert into topic_words values ('t', 1, $word, 1, 1, 1, 1)", word=SECRET.lower()
        )

    (workspace.state / "prefect").mkdir()
    # The table is encoded twice, as Prefect does it.
    with closing(sqlite3.connect(workspace.state / "prefect" / "prefect.db")) as records, records:
        records.execute("pragma journal_mode = wal")
        records.execute("create table artifact (data json)")
        for label in (f"#{SECRET_TAG} #rally", "#flood"):
            records.execute(
                "insert into artifact values (?)", [json.dumps(json.dumps([{"event": label}]))]
            )
    late = posts_of(
        f"{SECRET} again",
        start=200,
        author="Ann",
        source=rows(workspace, "select source from posts")[0][0],
    )
    late = late.with_columns(kind=pl.lit("sample"), window_start=NOON, weight=1.0)
    inbox.commit(workspace, "source", State(), inbox.as_rows([late]))
    for draft in (
        workspace.inbox / ".source-1.tmp",
        workspace.root / ".tagtide.duckdb.0.tmp",
        workspace.reports / "live" / ".a.html.0.tmp",
    ):
        draft.write_text(SECRET)
    return workspace


def test_forgetting_an_author_leaves_no_byte_and_keeps_the_rest(used, tagtide):
    assert holders(used, *TRACES) >= {
        "tagtide.duckdb", "posts", "events", "stories", "tagsets", "lattice_nodes", "partitions",
        "keywords", "selections", "examples", "topic_words", "2024-05-01.html", "plan.json",
        "prefect.db", "source-000000000000.parquet",
    }  # fmt: skip
    result = tagtide("forget", "--author", "@ann")
    assert (result.code, result.out) == (0, "Erased 13 posts, reposts included.\n")
    assert holders(used, *TRACES) == set()
    assert holders(used, "flood") >= {
        "posts",
        "events",
        "examples",
        "2024-05-01.html",
        "prefect.db",
    }
    assert published(used).topics[0].keywords == [f"{rewording.ERASED} rally", "flood"]
    assert rows(used, "select count(*) from event_posts anti join posts on id = post_id") == [(0,)]
    assert rows(used, "from erasures") == []


def test_a_label_stays_while_another_post_supplies_it(used):
    assert forget(used, posts=["0"]).erased == 1
    assert holders(used, f"{SECRET} rally fills northgate") == set()
    assert holders(used, TRACES[1]) >= {"events", "tagsets", "prefect.db"}


@pytest.mark.parametrize(("owner", "step"), [(rewording, "reword"), (Store, "rewrite")])
def test_the_next_purge_finishes_one_that_was_cut_short(used, monkeypatch, owner, step):
    def killed(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, step, killed)
        forget(used, authors=["Ann"])
    assert purge(used).days == (NOON.date(),)
    assert holders(used, *TRACES) == set()


def test_a_notice_clears_the_tables_at_once_and_the_disk_at_the_purge(workspace):
    add(workspace, posts_of(SECRET, "kept"))
    add(
        workspace, posts_of(f"RT {SECRET}", start=2, repost_of="0", created_at=NOON + timedelta(90))
    )
    add(workspace, posts_of("same id", source="elsewhere"))
    sampled = {"run": "live", "window_start": NOON, "source": "test", "weight": 1.0}
    with workspace.store.write() as session:
        # Another host stamped the post a little later.
        stamped = {"post_id": ["0", "1"], "created_at": NOON + timedelta(minutes=1)}
        session.insert("samples", pl.DataFrame(sampled | stamped))
    assert erase(workspace, 0, 77) == 2
    assert rows(workspace, "select post_id from samples") == [("1",)]
    assert rows(workspace, "select text from posts order by text") == [("kept",), ("same id",)]
    assert holders(workspace, SECRET) <= {"tagtide.duckdb"}
    assert purge(workspace).erased == 2
    assert holders(workspace, SECRET) == set()
    file = workspace.store.path.stat().st_ino
    assert (purge(workspace).days, workspace.store.path.stat().st_ino) == ((), file)


def test_erased_posts_stay_out_and_idle_notices_lapse(workspace):
    add(workspace, posts_of("stored"))
    erase(workspace, 0, 1)
    assert add(workspace, posts_of("stored", "overtaken by its notice", "new")) == 1
    with workspace.store.write() as session:
        session.rows(f"update tombstones set expires_on = expires_on - {NOTICE_DAYS + 1}")
    erase(workspace, 9)
    assert rows(workspace, "select count(*) from tombstones") == [(2,)]
    assert add(workspace, posts_of("stored")) == 0


def test_a_closed_account_may_come_back_but_a_forgotten_one_may_not(workspace):
    later = NOON + timedelta(hours=2)
    add(
        workspace,
        pl.concat(
            [posts_of("a", author="ann"), posts_of("b", start=1, author="ann", created_at=later)]
        ),
    )
    notice = pl.DataFrame(
        {"source": "test", "author": ["ann"], "created_at": later - timedelta(hours=1)}
    )
    with workspace.store.write() as session:
        assert erase_authors(session, notice) == 1
    assert add(workspace, posts_of("old", start=2, author="ann")) == 0
    assert add(workspace, posts_of("new", start=3, author="ann", created_at=later)) == 1
    assert forget(workspace, authors=["ann"]).erased == 2
    assert (
        add(workspace, posts_of("newer", start=4, author="ann", created_at=later + timedelta(9999)))
        == 0
    )


def test_posts_are_found_however_they_came_in(workspace):
    times = [NOON + timedelta(days=7 * week) for week in range(50)]
    add(workspace, posts_of(*"x" * 50).with_columns(created_at=pl.Series(times)))
    assert erase(workspace, 49) == 1
    with workspace.store.write() as session:
        late = [posts_of("late", start=50), posts_of("no time", start=51, created_at=None)]
        session.insert("posts", pl.concat(late).with_columns(is_imported=True))
    assert erase(workspace, 50, 51) == 2
    with workspace.store.write() as session:
        session.rows("update post_keys set post_key = xor(post_key, 1), hasher = 0")
    assert erase(workspace, *range(45)) == 45
    assert rows(workspace, "select (select count(*) from posts), count(*) from post_keys") == [
        (4, 4)
    ]


def test_an_edit_replaces_the_text_and_the_old_one_is_purged(workspace):
    add(workspace, posts_of(SECRET, "same"))
    with workspace.store.write() as session:
        assert edit_posts(session, posts_of("mended #now", "same", "never stored")) == 1
    purge(workspace)
    assert holders(workspace, SECRET) == set()
    assert rows(workspace, "select text, tags from posts where id = '0'") == [
        ("mended #now", ["now"])
    ]


def test_retention_erases_old_posts_and_keeps_the_counts(used):
    add(used, posts_of("recent", start=300, created_at=NOON + timedelta(days=20)))
    assert purge(used, NOON + timedelta(days=40)).expired == 0
    used.change_settings({"retention_days": 30})
    done = purge(used, NOON + timedelta(days=40))
    assert (done.expired, done.days) == (26, (date(2024, 5, 1),))
    assert rows(used, "select text from posts") == [("recent",)]
    assert holders(used, "reaches southhill", "fills southhill") == set()
    assert rows(used, "select sum(size) > 20 from events") == [(True,)]
    assert rows(used, "from tombstones") == []


def test_forget_takes_a_url_and_refuses_what_is_unclear(workspace, tagtide):
    add(
        workspace,
        pl.concat([posts_of("a", url="https://example.org/a"), posts_of("b", source="other")]),
    )
    for arguments, reason in [
        ((), "Say what"), (("0",), "--source"), (("7",), "No stored post"),
        (("--author", " "), "Say what"),
        (("https://example.org/a", "--author", "nobody"), "No stored post"),
    ]:  # fmt: skip
        result = tagtide("forget", *arguments)
        assert result.code == 1
        assert reason in result.err
    assert rows(workspace, "select count(*) from posts") == [(2,)]
    assert tagtide("forget", "https://example.org/a").out.startswith("Erased 1 post,")
    assert tagtide("forget", "7", "--source", "other").code == 0
    assert add(workspace, posts_of("c", start=7, source="other")) == 0
    assert rows(workspace, "select text from posts") == [("b",)]


def test_forget_needs_a_workspace(tagtide, tmp_path):
    assert "no workspace" in tagtide("forget", "1").err
    assert not (tmp_path / "workspace").exists()
