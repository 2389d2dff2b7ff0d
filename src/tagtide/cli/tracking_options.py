"""The options that `replay` and `compare` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tagtide.errors import TagtideError

if TYPE_CHECKING:
    from tagtide.settings import Settings

MethodName = Literal["auto", "atm", "bh1", "bh2", "bh3", "manual", "sample"]
SamplerName = Literal["uniform", "walk", "weighted-walk", "biased"]


def _option(flag: str, text: str, **checks: Any) -> Any:
    return typer.Option(flag, help=text, rich_help_panel="Sampling and tracking", **checks)


TopicOption = Annotated[
    str | None, typer.Option("--topic", help="The topic's name, if there are several.")
]
WindowOption = Annotated[
    str | None, _option("--window", "How long one set of keywords is tracked, such as 1h or 7d.")
]
SampleRateOption = Annotated[
    float | None, _option("--sample-rate", "The share of the stream to sample, such as 0.1.")
]
SamplerOption = Annotated[SamplerName | None, _option("--sampler", "How the sample is drawn.")]
MaxKeywordsOption = Annotated[
    int | None, _option("--max-keywords", "The most keywords to track at once.", min=1)
]
BudgetOption = Annotated[
    int | None, _option("--budget", "The most distinct posts to track in a window.", min=1)
]
MethodOption = Annotated[MethodName | None, _option("--method", "How keywords are chosen.")]
KeywordsFileOption = Annotated[
    Path | None,
    _option(
        "--keywords",
        "The `manual` method's keywords, one a line, best first. Two words on a line mean both.",
        exists=True,
        dir_okay=False,
    ),
]


def listed(values: list[str] | None) -> list[str]:
    """The items of an option that may be repeated, or given as A,B,C."""
    return [item.strip() for value in values or () for item in value.split(",") if item.strip()]


def read_keywords(path: Path) -> tuple[str, ...]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise TagtideError(f"{path} is not UTF-8 text. Save it so, one keyword a line.") from None
    keywords = tuple(dict.fromkeys(" ".join(line.split()) for line in lines if line.strip()))
    if not keywords:
        raise TagtideError(f"{path} holds no keywords. Write one on each line.")
    return keywords


def with_options(
    settings: "Settings",
    topic: str,
    *,
    window: str | None = None,
    sample_rate: float | None = None,
    sampler: str | None = None,
    max_keywords: int | None = None,
    budget: int | None = None,
    method: str | None = None,
    keywords: Path | None = None,
) -> "Settings":
    """The settings with the given options laid over them, in `tracking_for(topic)` too.

    A keywords file with no method means the `manual` method.
    """
    from tagtide.settings import overridden

    tracking = overridden(
        settings.tracking_for(topic),
        max_keywords=max_keywords,
        budget=budget,
        method=method or ("manual" if keywords else None),
        manual=read_keywords(keywords) if keywords else None,
    )
    if tracking.method == "manual" and not tracking.manual:
        raise TagtideError("The manual method needs keywords. Give them with --keywords FILE.")
    sampling = overridden(settings.sampling, rate=sample_rate, sampler=sampler)
    return overridden(settings, window=window).model_copy(
        update={"sampling": sampling, "topics": settings.topics | {topic: tracking}}
    )
