"""Which code this user has agreed to run.

A pickled model or a function runs with the user's rights, and a workspace may come from anyone.
So consent is kept outside every workspace, as an empty file named after what it covers.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from tagtide.errors import TagtideError


class Untrusted(TagtideError):
    def __init__(self, topic: str, code: str) -> None:
        super().__init__(
            f"The topic {topic} runs {code}, which you have not added on this computer. It could "
            f"do anything that you can. If you trust its author, run: tagtide topic trust {topic}"
        )


def grant(keys: Iterable[str]) -> None:
    _folder().mkdir(parents=True, exist_ok=True)
    for key in keys:
        if not is_trusted([key]):
            (_folder() / key).touch()


def is_trusted(keys: Iterable[str]) -> bool:
    return any((_folder() / key).exists() for key in keys)


def _folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "tagtide", "trusted")
