"""Asking a platform about deletions that its stream did not announce."""

from datetime import timedelta

import polars as pl

from tagtide.settings.source import SourceSettings
from tagtide.sources import mastodon_api
from tagtide.sources.feed import now
from tagtide.sources.x import compliance
from tagtide.sources.x.api import Api
from tagtide.sources.x.ledger import Ledger
from tagtide.store.erasure import edit_posts, erase_posts
from tagtide.windows import EPOCH
from tagtide.workspace import Workspace

_MASTODON_DAYS = timedelta(days=2)
_MASTODON_POSTS = 4_000
"""As many as one rate-limit period allows, with room left for the collector."""


def check_compliance(workspace: Workspace) -> int:
    """Erase the collected posts that are gone from X or Mastodon, and count them.

    X's stream has no deletions, so all its posts go through batch compliance. Mastodon's are
    missed while disconnected, so its newest posts are looked up again. Bluesky replays its own.
    """
    settings = workspace.settings()
    checks = {"x": _check_x, "mastodon": _check_mastodon}
    sources = filter(None, (settings.source, settings.sample_source))
    return sum(
        checks[source.kind](workspace, source) for source in sources if source.kind in checks
    )


def _check_x(workspace: Workspace, source: SourceSettings) -> int:
    ids = workspace.store.query("collected_ids", source="x", since=EPOCH)["id"].to_list()
    pending = workspace.state / "collector" / "compliance-job"
    results = compliance.gone(Api(source), Ledger(source), ids, pending) if ids else ()
    return sum(_erase(workspace, "x", gone) for gone in results)


def _check_mastodon(workspace: Workspace, source: SourceSettings) -> int:
    # Ids from before the source was added may be another server's.
    since = max(now() - _MASTODON_DAYS, source.starts or EPOCH)
    ids = workspace.store.query("collected_ids", source="mastodon", since=since)["id"]
    gone, standing = mastodon_api.Server(source).look_up(ids.tail(_MASTODON_POSTS).to_list())
    with workspace.store.write() as session:
        edit_posts(session, standing)
    return _erase(workspace, "mastodon", gone)


def _erase(workspace: Workspace, source: str, ids: list[str]) -> int:
    keys = pl.DataFrame({"id": ids}, {"id": pl.String}).with_columns(source=pl.lit(source))
    with workspace.store.write() as session:
        return erase_posts(session, keys)
