"""How the daily flow finds events."""

from pydantic import Field

from tagtide.choices import EventMethod
from tagtide.settings.section import Section, Texts


class EventSettings(Section):
    method: EventMethod = "auto"
    """How posts are grouped: `auto` reads words and tags, the others partition the lattice."""
    detail: float = Field(default=1.0, ge=0.25, le=8)
    """For `auto`: above 1 gives finer events, and below 1 coarser ones."""
    min_size: int | None = Field(default=None, ge=1)
    """For `amsp` and `auto`: the fewest posts in an event."""
    parts: int | None = Field(default=None, ge=1)
    """For `mmp`: how many parts to make."""
    top: int | None = Field(default=None, ge=1)
    """How many of a lattice method's best parts are events."""
    alpha: float | None = Field(default=None, ge=0, le=1)
    """In a part's weight, how much its posts count against its number of nodes."""
    min_node_size: int | None = Field(default=None, ge=1)
    """In place of `alpha`: the fewest posts that make a node worth keeping."""
    weight: str | None = None
    """In place of `alpha`: `power:X,Y`, `power:X,Y,FACTOR`, `log:X,Y` or `exp:Y`."""
    stop_tags: Texts = ()
    """Hashtags to ignore, besides the built-in ones such as `rt` and `np`."""
