"""What became of every row that was read."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

NOTICES = ("delete", "account_gone", "limit")
_REASONS = {
    "malformed": "not valid JSON, or a post that lacks a part",
    "ragged": "more or fewer cells than the header, or a quote left open",
    "other": "not a post",
    "private": "not public",
    "long text": "a long post's text, whose post is not in tweets.js",
    "empty": "no text",
}
_PLACES_SHOWN = 5
_NOTES_SHOWN = 10


@dataclass
class Report:
    """Every row read is kept, repeated, skipped, deleted by a notice, or itself a notice."""

    read: int = 0
    kept: int = 0
    repeated: int = 0
    deleted: int = 0
    notices: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    """How many rows were skipped for each reason."""
    places: dict[str, list[tuple[str, int]]] = field(default_factory=dict)
    """The file and line of the first few rows skipped for each reason."""
    files: Counter[str] = field(default_factory=Counter)
    """How many files there were of each format."""
    notes: list[str] = field(default_factory=list)

    @property
    def skipped(self) -> int:
        return self.reasons.total()

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)

    def count(self, file: str, entries: pl.DataFrame) -> None:
        self.read += entries.height
        others = entries.select("kind", "line").filter(pl.col("kind") != "post")
        for (kind,), rows in others.group_by("kind", maintain_order=True):
            if kind in NOTICES:
                self.notices += rows.height
                continue
            reason = _REASONS.get(kind, kind)
            self.reasons[reason] += rows.height
            places = self.places.setdefault(reason, [])
            places += [(file, line) for line in rows["line"].head(_PLACES_SHOWN - len(places))]

    def __str__(self) -> str:
        counts = [f"{self.kept:,} kept", f"{self.repeated:,} repeated", f"{self.skipped:,} skipped"]
        counts += [f"{self.deleted:,} deleted"] * bool(self.deleted)
        counts += [_counted(self.notices, "notice")] * bool(self.notices)
        files = f"{_counted(self.files.total(), 'file')} ({', '.join(self.files)})"
        lines = [f"Read {_counted(self.read, 'row')} from {files}: {', '.join(counts)}."]
        for reason, count in self.reasons.most_common():
            places = [f"{file} line {line}" for file, line in self.places[reason]]
            if self.files.total() == 1:
                places = [f"line {line}" for _, line in self.places[reason]]
            more = ", …" if count > len(places) else ""
            lines.append(f"  {count:,} skipped, {reason}: {', '.join(places)}{more}")
        lines += [f"  {note}" for note in self.notes[:_NOTES_SHOWN]]
        if len(self.notes) > _NOTES_SHOWN:
            lines.append(f"  …and {len(self.notes) - _NOTES_SHOWN:,} more notes.")
        return "\n".join(lines)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
