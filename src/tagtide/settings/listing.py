"""Every setting by its dotted name, for the `settings` command and the manual."""

from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel


class Setting(NamedTuple):
    name: str
    value: Any
    description: str


def listed(section: BaseModel, prefix: str = "", only_set: bool = False) -> Iterator[Setting]:
    for name, field in type(section).model_fields.items():
        value = getattr(section, name, None)
        if isinstance(value, BaseModel):
            yield from listed(value, f"{prefix}{name}.")
        elif isinstance(value, dict) and any(map(_is_section, get_args(field.annotation))):
            for key, own in value.items():
                yield from listed(own, f"{prefix}{name}.{key}.", only_set=True)
        elif not only_set or name in section.model_fields_set:
            yield Setting(prefix + name, value, " ".join((field.description or "").split()))


def _is_section(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)
