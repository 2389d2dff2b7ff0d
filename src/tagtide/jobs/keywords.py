"""Seeing and steering a topic's keywords."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import polars as pl

from tagtide.errors import TagtideError
from tagtide.jobs.topics import sole_topic, topic_heading
from tagtide.settings import Settings, Tracking
from tagtide.settings.source import SourceSettings
from tagtide.sources.x import syntax
from tagtide.store import LIVE, Session
from tagtide.store.runs import resolve_run
from tagtide.text import normalise, words
from tagtide.windows import Window
from tagtide.workspace import Workspace

LONGEST_KEYWORD = 200


@dataclass(frozen=True)
class KeywordSet:
    """One window's keywords.

    `frame` has a row for each, best first; `change` is `new` or `kept`. `dropped` has the same
    columns for those that the last reselection let go, with their figures from its last window.
    """

    run: str
    topic: str
    window: Window
    method: str
    max_keywords: int
    budget: int | None
    post_price: float
    frame: pl.DataFrame
    dropped: pl.DataFrame

    @property
    def keywords(self) -> list[str]:
        return self.frame["keyword"].to_list()

    @property
    def changes(self) -> pl.DataFrame:
        return pl.concat([self.frame.filter(change="new"), self.dropped])


def post_price(settings: Settings, is_live: bool = False) -> float:
    """Dollars for a post. Trials are priced as if on X, and the other platforms are free."""
    if settings.source and settings.source.kind == "x":
        return settings.source.post_price
    return 0.0 if is_live else float(SourceSettings.model_fields["post_price"].default)


def keyword_set(
    workspace: Workspace,
    topic: str | None = None,
    run: str | None = None,
    at: datetime | None = None,
) -> KeywordSet:
    """The latest keywords, or those in force `at` a time, with yields, cost and examples."""
    topic = _known_topic(workspace, topic)
    with workspace.store.read() as session:
        run = run and resolve_run(session, run)
        found = session.apply("shown_selection", topic=topic, run=run, at=at)
        if not found:
            raise TagtideError(
                f"No keywords {'had' if at else 'have'} been chosen for {topic} "
                f"{'by then' if at else 'yet'}. `tagtide run hourly` and `tagtide replay` do that."
            )
        run, _, start, end, method, max_keywords, budget, _, replaced = found[0]
        window = Window(start, end)
        now = _details(session, str(run), topic, window)
        before = now.clear()
        if replaced:
            before = _details(session, str(run), topic, Window(replaced, replaced + window.length))
    settings = workspace.settings()
    price, tracking = post_price(settings, run == LIVE), settings.tracking_for(topic)
    keyword = pl.col("keyword")

    def listed(frame: pl.DataFrame, change: pl.Expr) -> pl.DataFrame:
        return frame.select(
            keyword,
            change.alias("change"),
            keyword.is_in(list(tracking.pin)).alias("pinned"),
            pl.exclude("keyword", "examples"),
            (pl.col("cost_posts") * price).round(4).alias("cost_dollars"),
            "examples",
        )

    was_there = keyword.is_in(before["keyword"].implode())
    return KeywordSet(
        str(run),
        topic,
        window,
        method,
        max_keywords,
        budget,
        price,
        listed(now, pl.when(was_there).then(pl.lit("kept")).otherwise(pl.lit("new"))),
        listed(before.filter(~keyword.is_in(now["keyword"].implode())), pl.lit("dropped")),
    )


def steer_keywords(
    workspace: Workspace,
    topic: str | None = None,
    *,
    pin: Sequence[str] = (),
    ban: Sequence[str] = (),
    release: Sequence[str] = (),
    languages: Sequence[str] | None = None,
    reselect_every: int | None = None,
) -> Tracking:
    """Change how a topic's keywords are chosen from the next window on.

    `release` undoes a pin or a ban. Empty `languages` means all, and None leaves them as they are.
    """
    topic = _known_topic(workspace, topic)
    tracking = workspace.settings().tracking_for(topic)
    pin, ban, release = (_as_keywords(given) for given in (pin, ban, release))
    if both := set(pin) & set(ban):
        raise TagtideError(f"{min(both)!r} cannot be both pinned and banned.")
    old_pins, old_bans = _as_keywords(tracking.pin), _as_keywords(tracking.ban)
    if free := set(release) - {*old_pins, *old_bans}:
        raise TagtideError(f"{min(free)!r} is neither pinned nor banned for {topic}.")
    changes: dict[str, object] = {}
    if pin or ban or release:
        pins = [word for word in dict.fromkeys([*old_pins, *pin]) if word not in {*ban, *release}]
        bans = [word for word in dict.fromkeys([*old_bans, *ban]) if word not in {*pin, *release}]
        if pin and len(pins) > tracking.max_keywords:
            raise TagtideError(
                f"{len(pins)} pinned keywords are more than the limit of {tracking.max_keywords}. "
                f"Release some, or raise topics.{topic}.max_keywords."
            )
        changes |= {"pin": pins, "ban": bans}
    if languages is not None:
        changes["languages"] = [_as_language(code) for code in dict.fromkeys(languages)]
    if reselect_every is not None:
        changes["reselect_every"] = reselect_every
    workspace.change_settings({f"topics.{topic}.{name}": new for name, new in changes.items()})
    return workspace.settings().tracking_for(topic)


def keyword_queries(
    shown: KeywordSet, style: Literal["x", "boolean"], tracking: Tracking
) -> list[str]:
    """The set for another tool: X rules, each short enough for search too, or one Boolean query.

    It obeys the pins and bans as they are now, which may be newer than the set.
    """
    banned = set(_as_keywords(tracking.ban))
    allowed = (word for word in shown.keywords if banned.isdisjoint([word, *word.split()]))
    keywords = list(dict.fromkeys([*tracking.pin, *allowed]))
    if style == "x":
        return syntax.queries(keywords, tracking.languages)
    terms = []
    for keyword in keywords:
        parts = [f'"{part}"' for part in re.sub(r'["\\]', " ", keyword).split()]
        terms.append(parts[0] if len(parts) == 1 else f"({' AND '.join(parts)})")
    return [" OR ".join(terms)] if terms else []


def _known_topic(workspace: Workspace, topic: str | None) -> str:
    return sole_topic(workspace) if topic is None else topic_heading(workspace, topic).topic


def _details(session: Session, run: str, topic: str, window: Window) -> pl.DataFrame:
    return session.query(
        "keyword_details",
        run=run,
        topic=topic,
        window_start=window.start,
        examples_since=window.shifted(-1).start,
        until=window.end + timedelta(hours=1),
    )


def _as_keywords(given: Sequence[str]) -> list[str]:
    """Spelt as the tokenizer spells them, so that `Flood` bans `flood`."""
    text = pl.col("text")
    spelt = pl.DataFrame({"text": given}, {"text": pl.String}).select(
        normalise(text), has_word=words(text.str.replace_all("[@.]", " ")).list.len() > 0
    )
    for keyword, has_word in spelt.iter_rows():
        if not has_word or len(keyword) > LONGEST_KEYWORD:
            raise TagtideError(
                f"{keyword[:40]!r} cannot be a keyword. Give a word, a #tag, or a few words that "
                f"must all be present, in at most {LONGEST_KEYWORD} characters."
            )
    return [" ".join(keyword.split()) for keyword in spelt["text"]]


def _as_language(code: str) -> str:
    if not re.fullmatch(r"[a-z]{2,3}(-[a-z]{2,4})?", code.lower()):
        raise TagtideError(
            f"{code!r} is not a language code. Use codes such as en or pt, or `all`."
        )
    return code.lower()
