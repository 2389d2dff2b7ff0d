"""Sets of options that several commands take whole."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Command = Callable[..., None]


def option_group(name: str, gather: Callable[..., object]) -> Callable[[Command], Command]:
    """Swap a command's parameter `name` for the options that `gather` takes to make its value."""
    options = inspect.signature(gather).parameters
    spread = [option.replace(name=f"{name}_{own}") for own, option in options.items()]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**arguments: Any) -> None:
            given = {own: arguments.pop(f"{name}_{own}") for own in options}
            command(**arguments, **{name: gather(**given)})

        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for old in inspect.signature(command).parameters.values()
            for parameter in (spread if old.name == name else [old])
        ]
        with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_options.__annotations__ = {p.name: p.annotation for p in parameters}
        return with_options

    return decorate
