"""Any method by its name, once or over a range of one setting."""

from collections.abc import Callable, Iterable
from typing import Any

from tagtide.errors import TagtideError
from tagtide.lattice.amsp import amsp
from tagtide.lattice.build import Lattice
from tagtide.lattice.mmp import mmp
from tagtide.lattice.result import Partitioning
from tagtide.lattice.top import amwt, hmwt, mft, mst
from tagtide.lattice.weights import Weight, alpha_for

_FUNCTIONS: dict[str, Callable[..., Partitioning]] = {
    function.__name__: function for function in (amsp, mmp, mst, amwt, hmwt, mft)
}
_OF_TOP_METHODS = ("min_node_size", "alpha", "top", "weight")
METHODS = tuple(_FUNCTIONS)
# What each method takes, starting with the setting that matters most.
SETTINGS = {
    "amsp": ("min_size", "alpha"),
    "mmp": ("parts", "alpha"),
    "mst": _OF_TOP_METHODS,
    "amwt": _OF_TOP_METHODS,
    "hmwt": _OF_TOP_METHODS,
    "mft": ("top", "alpha"),
}
_COARSE_TO_FINE = (8, 4, 2, 1, 1 / 2, 1 / 4, 1 / 8)


def partition(
    lattice: Lattice,
    method: str,
    *,
    min_size: int | None = None,
    parts: int | None = None,
    top: int | None = None,
    alpha: float | None = None,
    min_node_size: int | None = None,
    weight: Weight | None = None,
) -> Partitioning:
    """Run one of `METHODS`. Settings left out come from the data; needless ones earn a note."""
    offered = {
        "min_size": min_size,
        "parts": parts,
        "top": top,
        "alpha": alpha,
        "min_node_size": min_node_size,
        "weight": weight,
    }
    taken = _settings_of(method)
    found = _FUNCTIONS[method](lattice, **{name: offered[name] for name in taken})
    needless = [
        f"{method} does not use {name}. It takes {', '.join(taken)}."
        for name, value in offered.items()
        if value is not None and name not in taken
    ]
    return found._replace(notes=(*needless, *found.notes))


def sweep(
    lattice: Lattice,
    method: str,
    over: str | None = None,
    values: Iterable[float] | None = None,
    **fixed: Any,
) -> list[Partitioning]:
    """Run a method at several values of one setting, on one lattice (section 5.2.4).

    By default the method's main setting goes from coarse parts to fine ones, in steps of two
    on either side of its default. `fixed` holds the other settings of `partition`.
    """
    numbers = [name for name in _settings_of(method) if name != "weight"]
    over = over or numbers[0]
    if over not in numbers:
        raise TagtideError(f"{method} cannot sweep {over}. Choose from {', '.join(numbers)}.")
    if values is None:
        values = _ladder(lattice, method, over)
    return [partition(lattice, method, **{**fixed, over: value}) for value in values]


def _settings_of(method: str) -> tuple[str, ...]:
    if method not in SETTINGS:
        raise TagtideError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    return SETTINGS[method]


def _ladder(lattice: Lattice, method: str, over: str) -> list[float]:
    if over == "alpha":
        return [alpha_for(lattice, int(size)) for size in _ladder(lattice, "mst", "min_node_size")]
    usual = partition(lattice, method).settings[over]
    steps = _COARSE_TO_FINE if over == "min_size" else _COARSE_TO_FINE[::-1]
    return list(dict.fromkeys(max(round(usual * step), 1) for step in steps))
