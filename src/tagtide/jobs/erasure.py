"""Clearing erased posts from the disk."""

from dataclasses import dataclass
from datetime import date

from tagtide.workspace import Workspace


@dataclass(frozen=True)
class Purge:
    erased: int = 0
    expired: int = 0
    days: tuple[date, ...] = ()


def purge(workspace: Workspace) -> Purge:
    with workspace.store.read() as session:
        [(erased,)] = session.rows("select count(*) from erasures")
    if erased:
        workspace.store.rewrite()
        with workspace.store.write() as session:
            session.delete("erasures")
    return Purge(erased)
