"""Setting up the sources that the flows read, showing them and switching them off."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from tagtide.collector import collected_until, collector_health, population
from tagtide.collector.state import Lane
from tagtide.errors import TagtideError
from tagtide.jobs.preview import disk_preview, x_preview
from tagtide.jobs.recordings import open_recording
from tagtide.messages import say
from tagtide.readers import ColumnNames
from tagtide.settings import Settings, validated
from tagtide.settings.source import SourceSettings
from tagtide.sources import bluesky, mastodon_api
from tagtide.sources.feed import now
from tagtide.sources.x import rules, stream
from tagtide.sources.x.api import Api
from tagtide.sources.x.ledger import Ledger
from tagtide.workspace import Workspace


def add_bluesky(workspace: Workspace, urls: Sequence[str] = (), for_sampling: bool = False) -> None:
    """Read Bluesky, from its own servers or from these. One of them must answer."""
    source, faults = _described(workspace, "bluesky", urls=list(urls)), []
    for server in source.servers:
        try:
            say(f"{server} answers, with {bluesky.preview(server).height:,} posts in a second.")
        except TagtideError as fault:
            faults.append(str(fault))
    if len(faults) == len(source.servers):
        raise TagtideError(" ".join(faults) + " Check the network, or give another --url.")
    for fault_text in faults:
        say(fault_text)
    say(disk_preview(workspace.settings()))
    _switch(workspace, source, for_sampling)


def add_mastodon(
    workspace: Workspace,
    url: str | None,
    feed: str | None = None,
    token_variable: str | None = None,
    for_sampling: bool = False,
) -> None:
    """Read one server: the feed that is named, else the widest that it has switched on."""
    values = {"urls": [url] if url else [], "token_variable": token_variable}
    server = mastodon_api.Server(_described(workspace, "mastodon", **values))
    configuration = server.configuration()
    offered = mastodon_api.open_feeds(configuration)
    if not offered or (feed and feed not in offered):
        raise TagtideError(
            f"{server.url} has switched off {f'its {feed} feed' if feed else 'all its feeds'}. "
            f"It offers: {', '.join(offered) or 'nothing. Choose another server'}."
        )
    if "public" not in offered:
        say(f"{server.url} has switched off its public feed. It offers: {', '.join(offered)}.")
    source = _described(workspace, "mastodon", **values, feed=feed or offered[0])
    if for_sampling and source.feed == "hashtag":
        raise TagtideError("Hashtag streams cannot be sampled. Choose a server with a public feed.")
    server.connect(configuration).close()
    say(f"Check that the server allows collection: {server.url}/about")
    _switch(workspace, source, for_sampling)


def add_x(
    workspace: Workspace,
    limit: float | None,
    period: str | None,
    url: str | None = None,
    token_variable: str | None = None,
    agree: Callable[[], bool] = lambda: True,
) -> None:
    """Track X for at most `limit` dollars over `period`. It costs nothing until `agree` holds."""
    given = {"limit": limit, "period": period, "token_variable": token_variable}
    source = _described(workspace, "x", urls=[url] if url else [], **given)
    api, ledger = Api(source), Ledger(source)
    source = source.model_copy(update={"spent_before": ledger.spent()})
    if not ledger.posts_left() > 20:
        raise TagtideError(
            f"A limit of ${ledger.limit:,.2f} buys too few posts: this token has spent "
            f"${source.spent_before:,.2f} of it in the period that is running. Give a higher one."
        )
    others = sum(not str(rule.get("tag")).startswith("tagtide:") for rule in rules.listed(api))
    say(x_preview(workspace, workspace.settings().model_copy(update={"source": source}), others))
    if not agree():
        raise TagtideError("Nothing was changed or spent. To agree in a script, add --yes.")
    ledger.begin()
    has_it = workspace.settings().sample_source is None and stream.can_sample(api, ledger)
    _switch(workspace, source.model_copy(update={"sample_stream": has_it}), for_sampling=False)


def add_recording(workspace: Workspace, path: Path, columns: ColumnNames | None = None) -> None:
    """Play a file of posts, one window for each hourly run."""
    open_recording(workspace.create(), path, columns)
    path = path.resolve()
    inside = path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else path
    named = (columns or ColumnNames()).given()
    source = SourceSettings(kind="recording", path=str(inside), columns=named)
    _switch(workspace, source, for_sampling=False)


def switch_off(workspace: Workspace, for_sampling: bool = False) -> None:
    """Stop reading the source. A running collector notices within seconds, and the data stays."""
    lane = _lane(for_sampling)
    source = getattr(workspace.settings(), lane)
    if source is None:
        raise TagtideError(f"There is no {lane.replace('_', ' ')} to switch off.")
    workspace.change_settings({lane: None})
    _remove_rules(workspace, source)


def release_connection(workspace: Workspace) -> None:
    """Have X drop the token's filtered stream, whichever program holds it."""
    source = workspace.settings().source
    if source is None or source.kind != "x":
        raise TagtideError("Only X limits connections, and it is not this workspace's source.")
    Api(source).call("DELETE", "/2/connections/filtered_stream")


def source_summary(workspace: Workspace) -> pl.DataFrame:
    """The sources and how they are doing, as `item` and `value`."""
    settings, health = workspace.settings(), collector_health(workspace)
    if settings.source is None:
        raise TagtideError("There is no source. `tagtide source add bluesky` sets one up.")
    until, disk = collected_until(workspace), health.disk_mb_per_day
    items = [
        ("source", _name(settings.source)),
        ("sample source", settings.sample_source and _name(settings.sample_source)),
        ("population", population(settings).sentence),
        ("collected until", until and f"{until:%Y-%m-%d %H:%M:%S} UTC"),
        ("last post", health.last_post and f"{health.last_post:%Y-%m-%d %H:%M:%S} UTC"),
        ("stopped by" if health.is_final else "retrying", health.error),
        ("malformed messages", health.skipped and f"{health.skipped:,}"),
        ("posts too late to keep", health.late and f"{health.late:,}"),
        ("projected disk use", disk and f"{disk:,.1f} MB a day, {disk * 0.03:,.1f} GB a month"),
        *_spending(settings, health.spent),
        *((f"refused: {keyword}", reason) for keyword, reason in health.refused.items()),
        *(("note", note) for note in health.notes),
    ]
    return pl.DataFrame([row for row in items if row[1]], ["item", "value"], orient="row")


def _spending(settings: Settings, last_known: float | None) -> list[tuple[str, str]]:
    source = settings.source
    if source is None or source.limit is None or source.starts is None:
        return []
    try:
        parts = Ledger(source).by_purpose()
    except TagtideError:  # Without the token, the collector's last figure has to do.
        parts = {}
    spent, ends = sum(parts.values()) or last_known or 0, source.starts + source.period_length
    return [
        ("spent", f"${spent:,.2f} of ${source.limit:,.2f}, until {ends:%Y-%m-%d %H:%M} UTC"),
        *((f"spent on {purpose}", f"${dollars:,.2f}") for purpose, dollars in parts.items()),
    ]


def _name(source: SourceSettings) -> str:
    return f"{source.kind}: {source.path or ', '.join(source.servers)}"


def _lane(for_sampling: bool) -> Lane:
    return "sample_source" if for_sampling else "source"


def _described(workspace: Workspace, kind: str, **given: Any) -> SourceSettings:
    """Adding a platform again keeps its other settings, and on a free one its cursor too."""
    settings = workspace.settings()
    same = (old for old in (settings.source, settings.sample_source) if old and old.kind == kind)
    values = next((old.model_dump(exclude_defaults=True) for old in same), {})
    given = {name: value for name, value in given.items() if value not in (None, [])}
    added = {url.rstrip("/") for url in given.get("urls", ())} - {*values.get("urls", ())}
    # Mastodon's ids are one server's own. Another would say that all their posts are deleted.
    if kind == "x" or (kind == "mastodon" and added) or "starts" not in values:
        values["starts"] = now().replace(microsecond=0)
    values |= ({"limit": None, "period": None} if kind == "x" else {}) | given
    return validated(SourceSettings, values | {"kind": kind}, f"Cannot add {kind}")


def _switch(workspace: Workspace, source: SourceSettings, for_sampling: bool) -> None:
    old = workspace.settings()
    if for_sampling and old.source and old.source.kind in (source.kind, "recording"):
        raise TagtideError(f"The source, {old.source.kind}, is sampled already.")
    changes: dict[str, Any] = {
        _lane(for_sampling): source.model_dump(mode="json", exclude_defaults=True)
    }
    is_needless = old.sample_source and source.kind in (old.sample_source.kind, "recording")
    if is_needless and not for_sampling:
        changes["sample_source"] = None
    workspace.change_settings(changes)
    if old.source and not for_sampling and source.kind != "x":
        _remove_rules(workspace, old.source)
    if (settings := workspace.settings()).source:
        say(population(settings).sentence)


def _remove_rules(workspace: Workspace, source: SourceSettings) -> None:
    if source.kind != "x":
        return
    try:
        rules.Rules(Api(source), workspace, {}).set({})
    except TagtideError as fault:
        say(
            f"X is switched off, but our rules are still there: {fault} They cost nothing unless "
            "another program opens the token's stream. Their tags start with `tagtide:`."
        )
