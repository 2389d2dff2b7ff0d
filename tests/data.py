"""The real posts that sit beside a checkout. Tests that need them skip when they are absent."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("TAGTIDE_DATA", ROOT.parent / "shared" / "data"))


def real(name):
    path = DATA / name
    if not path.exists():
        pytest.skip(f"needs the real posts in {path}")
    return path
