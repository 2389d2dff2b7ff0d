"""Where posts come from."""

from datetime import timedelta
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, AwareDatetime, Field, model_validator

from tagtide.settings.section import Section
from tagtide.windows import format_duration, parse_duration

Kind = Literal["bluesky", "x", "mastodon", "recording"]
Duration = Annotated[str, AfterValidator(lambda text: format_duration(parse_duration(text)))]

_DEFAULT_URLS = {
    "bluesky": ("wss://jetstream.us-east.bsky.network", "wss://jetstream.us-west.bsky.network"),
    "x": ("https://api.x.com",),
}
_TOKEN_VARIABLES = {"x": "X_BEARER_TOKEN", "mastodon": "MASTODON_ACCESS_TOKEN"}


def _server(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("https", "http", "wss", "ws") or not parts.hostname or parts.port == 0:
        raise ValueError("write a server's address in full, such as https://example.org")
    if parts.username or parts.query:
        raise ValueError("leave out logins and queries: a token comes from the environment")
    return url.rstrip("/")


class SourceSettings(Section):
    kind: Kind
    """The platform, or a file that is played one window for each hourly run."""
    path: str | None = None
    """A recording's file, absolute or relative to the workspace."""
    columns: dict[str, str] = Field(default_factory=dict)
    """How a recording is read: its columns' names, date order, time zone, encoding and sheet."""
    urls: tuple[Annotated[str, AfterValidator(_server)], ...] = ()
    """The server. Bluesky takes several, and fails over. Empty means the platform's own."""
    starts: AwareDatetime | None = None
    """When the source was switched on. On X, the period runs from here."""
    silence: float = Field(default=60, gt=0, le=3600)
    """Bluesky: seconds without a post before the next server is tried."""
    token_variable: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]{0,63}$")
    """The environment variable with the token. Unset: X_BEARER_TOKEN or MASTODON_ACCESS_TOKEN."""
    feed: Literal["public", "public:local", "hashtag"] = "public"
    """Mastodon: the feed to read. With `hashtag`, only tags are tracked and nothing is sampled."""
    limit: float | None = Field(default=None, gt=0, le=1e7)
    """X: the most dollars to spend in the period, on everything."""
    period: Duration | None = None
    """X: the time that the money is spread over, such as `30d`."""
    spent_before: float = Field(default=0, ge=0)
    """X: the part of the limit that the token had already used when the source was added."""
    post_price: float = Field(default=0.005, gt=0, le=10)
    """X: dollars for each post delivered."""
    request_price: float = Field(default=0.005, ge=0, le=10)
    """X: dollars for each count and each compliance job."""
    in_flight: int = Field(default=500, ge=0)
    """X: streams close while the limit still covers this many posts. Search spends the rest."""
    search_delay: float = Field(default=30, ge=0, le=600)
    """X: seconds until a post can be found by search."""
    sample_stream: bool = False
    """X: whether the account has the 1% sample stream."""
    sample_query: str | None = Field(default=None, min_length=1, max_length=498)
    """X: the search whose results are sampled. Unset means common English words."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.kind == "x" and not (self.limit and self.period and self.starts):
            raise ValueError(
                "X needs a spending limit, a period and a start: "
                "run `tagtide source add x --limit DOLLARS --period 30d`"
            )
        if self.kind == "mastodon" and not self.urls:
            raise ValueError("Mastodon needs a server: give --url")
        if self.kind == "recording" and not self.path:
            raise ValueError("a recording needs a path")
        return self

    @property
    def servers(self) -> tuple[str, ...]:
        return self.urls or _DEFAULT_URLS[self.kind]

    @property
    def token_name(self) -> str:
        return self.token_variable or _TOKEN_VARIABLES[self.kind]

    @property
    def period_length(self) -> timedelta:
        return parse_duration(self.period or "")
