"""What became of every row that was read."""

from dataclasses import dataclass


@dataclass
class Report:
    read: int = 0
    kept: int = 0

    def __str__(self) -> str:
        return f"Read {self.read:,} rows: {self.kept:,} kept."
