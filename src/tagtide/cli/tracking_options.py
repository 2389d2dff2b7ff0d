"""The options that `replay` and `compare` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tagtide.choices import KeywordMethod, Sampler
from tagtide.cli.option_groups import option_group
from tagtide.errors import TagtideError

if TYPE_CHECKING:
    from tagtide.settings import Settings
    from tagtide.workspace import Workspace


def _option(flag: str, text: str, **checks: Any) -> Any:
    return typer.Option(flag, help=text, rich_help_panel="Sampling and tracking", **checks)


TopicOption = Annotated[
    str | None, typer.Option("--topic", help="The topic's name, if there are several.")
]
WindowOption = Annotated[
    str | None, _option("--window", "How long one set of keywords is tracked, such as 1h or 7d.")
]
MethodOption = Annotated[KeywordMethod | None, _option("--method", "How keywords are chosen.")]
_KEYWORDS_HELP = (
    "The `manual` method's keywords, one a line, best first. Two words on a line mean both."
)


@dataclass(frozen=True)
class TrackingOptions:
    topic: TopicOption = None
    window: WindowOption = None
    sample_rate: Annotated[
        float | None, _option("--sample-rate", "The share of the stream to sample, such as 0.1.")
    ] = None
    sampler: Annotated[Sampler | None, _option("--sampler", "How the sample is drawn.")] = None
    max_keywords: Annotated[
        int | None, _option("--max-keywords", "The most keywords to track at once.", min=1)
    ] = None
    budget: Annotated[
        int | None, _option("--budget", "The most distinct posts to track in a window.", min=1)
    ] = None
    keywords: Annotated[
        Path | None, _option("--keywords", _KEYWORDS_HELP, exists=True, dir_okay=False)
    ] = None

    def applied(self, workspace: "Workspace", method: str | None) -> tuple[str, "Settings"]:
        """The topic, and the workspace's settings with these options laid over them.

        A keywords file with no method means the `manual` method.
        """
        from tagtide.jobs.topics import sole_topic
        from tagtide.settings import overridden

        topic, settings = self.topic or sole_topic(workspace), workspace.settings()
        tracking = overridden(
            settings.tracking_for(topic),
            max_keywords=self.max_keywords,
            budget=self.budget,
            method=method or ("manual" if self.keywords else None),
            manual=_read_keywords(self.keywords) if self.keywords else None,
        )
        if tracking.method == "manual" and not tracking.manual:
            raise TagtideError("The manual method needs keywords. Give them with --keywords FILE.")
        sampling = overridden(settings.sampling, rate=self.sample_rate, sampler=self.sampler)
        return topic, overridden(settings, window=self.window).model_copy(
            update={"sampling": sampling, "topics": settings.topics | {topic: tracking}}
        )


tracks = option_group("tracking", TrackingOptions)


def _read_keywords(path: Path) -> tuple[str, ...]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise TagtideError(f"{path} is not UTF-8 text. Save it so, one keyword a line.") from None
    keywords = tuple(dict.fromkeys(" ".join(line.split()) for line in lines if line.strip()))
    if not keywords:
        raise TagtideError(f"{path} holds no keywords. Write one on each line.")
    return keywords
