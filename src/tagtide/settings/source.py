"""Where posts come from."""

from typing import Literal

from tagtide.settings.section import Section


class SourceSettings(Section):
    kind: Literal["bluesky", "x", "mastodon", "recording"]
    """The platform, or a file that is played one window for each hourly run."""
    path: str | None = None
    """A recording's file, absolute or relative to the workspace."""
