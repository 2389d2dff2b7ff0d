"""How the daily flow finds events."""

from tagtide.settings.section import Section


class EventSettings(Section):
    method: str = "auto"
    """How posts are grouped into events."""
