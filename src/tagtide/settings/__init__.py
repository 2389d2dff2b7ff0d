"""The contents of `tagtide.toml`."""

from datetime import timedelta
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from tagtide.choices import KeywordMethod, Sampler
from tagtide.errors import TagtideError
from tagtide.settings.events import EventSettings
from tagtide.settings.section import Section, Texts
from tagtide.settings.source import SourceSettings
from tagtide.windows import format_duration, parse_duration

Duration = Annotated[
    str, BeforeValidator(lambda given: format_duration(parse_duration(str(given))))
]
AnySection = TypeVar("AnySection", bound=Section)


def _time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("use a name such as UTC or Europe/Madrid") from None


class Sampling(Section):
    rate: float = Field(default=0.1, gt=0, le=1)
    """The share of the stream that is sampled."""
    max_posts: int = Field(default=3_000, ge=1)
    """The most posts to sample in a live window; the rate falls to stay near it."""
    sampler: Sampler = "uniform"
    """How the sample is drawn."""


class Tracking(Section):
    method: KeywordMethod = "auto"
    """How keywords are chosen."""
    max_keywords: int = Field(default=100, ge=1, le=25_000)
    """The most keywords to track at once."""
    budget: int | None = Field(default=None, ge=1)
    """The most distinct posts to track for a topic in a window. Unset means no limit."""
    pin: Texts = ()
    """Keywords that are always tracked."""
    ban: Texts = ()
    """Words that are never tracked."""
    manual: Texts = ()
    """The keywords of the `manual` method, best first. Two words in one entry mean both."""
    languages: Texts = ()
    """Track only posts in these languages, such as `en`. Empty means all."""
    reselect_every: int = Field(default=1, ge=1)
    """Choose new keywords once in this many windows."""


class Alerts(Section):
    urls: Texts = ()
    """Apprise URLs to notify. `TAGTIDE_ALERT_URLS` adds more, and keeps secrets out of the file."""
    silence: Duration = "2h"
    """How long without a post counts as silence."""
    min_recall: float = Field(default=0.3, ge=0, le=1)
    """Recall is low when the whole of its interval lies under this."""
    spike_factor: float = Field(default=3.0, gt=1)
    """A spike is a window with this many times the usual on-topic posts."""


class Settings(Section):
    window: Duration = "1h"
    """How long one set of keywords is tracked."""
    time_zone: Annotated[str, AfterValidator(_time_zone)] = "UTC"
    """The time zone that days follow."""
    retention_days: int | None = Field(default=None, ge=1)
    """Erase every post older than this, imported ones too. Counts and events stay."""
    source: SourceSettings | None = None
    """The source that is tracked; `tagtide source add` writes it."""
    sample_source: SourceSettings | None = None
    """The source that is sampled, where that is another one."""
    sampling: Sampling = Sampling()
    tracking: Tracking = Tracking()
    topics: dict[str, Tracking] = Field(default_factory=dict)
    """Any `tracking` setting for one topic, as `topics.NAME.budget`."""
    events: EventSettings = EventSettings()
    alerts: Alerts = Alerts()

    @property
    def window_length(self) -> timedelta:
        return parse_duration(self.window)

    def tracking_for(self, topic: str) -> Tracking:
        own = self.topics.get(topic, Tracking())
        return self.tracking.model_copy(update=own.model_dump(exclude_unset=True))


def validated(section: type[AnySection], values: dict[str, Any], origin: str) -> AnySection:
    """Check settings, and name each fault and where it came from."""
    try:
        return section.model_validate(values)
    except ValidationError as error:
        faults = "; ".join(
            ".".join(map(str, fault["loc"]))
            + ": "
            + ("no such setting" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        )
        raise TagtideError(f"{origin}: {faults}. `tagtide settings` lists them all.") from None


def overridden(section: AnySection, **options: object) -> AnySection:
    """A section with the options that a user gave (those that are not None) laid over it."""
    given = {name: value for name, value in options.items() if value is not None}
    return validated(type(section), section.model_dump(exclude_unset=True) | given, "Bad option")
