"""Whether collection was healthy, and each thing that a reader should know before quoting it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal, NamedTuple

from tagtide.report import wording
from tagtide.report.collection import Totals
from tagtide.report.facts import Facts, Row
from tagtide.topics.audits import audit_warnings
from tagtide.windows import Window

Level = Literal["bad", "warning", "good", "note"]
_LEVELS: tuple[Level, ...] = ("bad", "warning", "good", "note")
_VERDICTS = {
    "bad": "Collection had serious problems",
    "warning": "Collection needs a look",
    "good": "Collection was healthy",
}
_SERIOUS_LOSS = 0.1
_WIDE_INTERVAL = 0.4
_NEAR_LIMIT = 0.9


class Finding(NamedTuple):
    level: Level
    text: str


@dataclass(frozen=True)
class Checkup:
    level: Level
    verdict: str
    findings: list[Finding]


def checkup(facts: Facts, totals: Mapping[str, Totals]) -> Checkup:
    """`totals` has each topic that was tracked in the span."""
    found = [*_outages(facts, bool(totals)), *_days(facts), *_collector(facts)]
    faults: dict[Finding, list[str]] = {}
    for topic in facts.topics.to_dicts():
        tracking = _topic(facts, topic, totals.get(topic["topic"]))
        for finding in (*tracking, *_classifier(facts, topic)):
            faults.setdefault(finding, []).append(topic["topic"])
    for (level, text), names in faults.items():
        is_general = set(names) == set(totals).union(*faults.values())
        found.append(Finding(level, text if is_general else f"{', '.join(names)}: {text}"))
    found.sort(key=lambda finding: _LEVELS.index(finding.level))
    worst = found[0].level if found else "note"
    if totals:
        worst = "good" if worst == "note" else worst
        return Checkup(worst, _VERDICTS[worst], found)
    if facts.imports.is_empty():
        return Checkup(worst, "Nothing was collected", found)
    unknown = "Nothing was tracked, so what the files left out is not known."
    return Checkup(worst, "These posts were imported", [*found, Finding("note", unknown)])


def _outages(facts: Facts, is_tracked: bool) -> Iterator[Finding]:
    refilled = int(facts.gaps["refilled"].sum())
    if lost := facts.gaps.height - refilled:
        spans = facts.gaps.filter(refilled=False)["gap_start", "gap_end"].rows()
        parts = facts.span.covered_by(Window(*span) for span in spans)
        length = sum((part.length for part in parts), timedelta())
        yield Finding(
            "bad" if length >= _SERIOUS_LOSS * facts.span.length else "warning",
            f"{wording.counted(lost, 'outage')}, {wording.duration(length)} in all, "
            f"{'was' if lost == 1 else 'were'} not refilled. Posts from then are missing.",
        )
    if refilled:
        verb = "was" if refilled == 1 else "were"
        yield Finding("good", f"{wording.counted(refilled, 'outage')} {verb} refilled in full.")
    if is_tracked and facts.gaps.is_empty():
        yield Finding("good", "No outage was recorded.")


def _days(facts: Facts) -> Iterator[Finding]:
    if facts.outdated_days:
        yield Finding(
            "note",
            f"The events of {wording.counted(facts.outdated_days, 'day')} are out of date, since "
            "posts have come or gone. The next daily run finds them again.",
        )
    if facts.first_day == facts.last_day:
        if facts.days["incomplete"].any():
            yield Finding("note", "The day is incomplete, so its events may be too small.")
        return
    days = (facts.last_day - facts.first_day).days + 1
    if incomplete := facts.days.filter("incomplete")["day"].n_unique():
        verb = "is" if incomplete == 1 else "are"
        yield Finding("note", f"{incomplete:,} of the {days:,} days {verb} incomplete.")
    if 0 < (done := facts.days["day"].n_unique()) < days:
        yield Finding("note", f"Events were sought on only {done:,} of the {days:,} days.")


def _collector(facts: Facts) -> Iterator[Finding]:
    """The collector knows only its present state, which bears on recent days alone."""
    now = facts.collector
    if now is None or facts.written_at - facts.span.end > timedelta(1):
        return
    if now.error:
        state = "had stopped" if now.is_final else "was being retried"
        level: Level = "bad" if now.is_final else "warning"
        yield Finding(level, f"When this was written, collection {state}: {now.error}")
    if now.limit and (now.spent or 0) >= _NEAR_LIMIT * now.limit:
        share = wording.percent((now.spent or 0) / now.limit)
        yield Finding("warning", f"{share} of the spending limit is used.")
    if now.refused:
        yield Finding("note", f"The platform refused these keywords: {', '.join(now.refused)}.")


def _topic(facts: Facts, topic: Row, totals: Totals | None) -> Iterator[Finding]:
    span, began, ended = facts.span, topic["tracked_from"], topic["tracked_until"]
    is_followed = facts.collector is not None and topic["status"] == "followed"
    if began is None or began >= span.end:
        if is_followed and topic["added_at"] < span.start and not facts.windows.is_empty():
            yield Finding("bad", "It was not tracked, though other topics were.")
        return
    if totals is None:
        if ended >= span.end:
            yield Finding("bad", "No window of these days was finished.")
        elif is_followed:
            last = wording.moment(ended, facts.zone)
            yield Finding("bad", f"Nothing has been tracked since {last}.")
        return
    expected = min(ended, span.end) - max(began, span.start)
    window = totals.length / len(totals.windows)
    if (absent := expected - totals.length) >= window:
        level: Level = "bad" if absent >= _SERIOUS_LOSS * expected else "warning"
        yield Finding(level, f"Windows are missing for {wording.duration(absent)}.")
    if began > span.start:
        yield Finding("note", f"Tracking began at {wording.moment(began, facts.zone)}.")
    if ended < span.end:
        is_overdue = is_followed and facts.written_at > ended + 2 * window
        yield Finding(
            "warning" if is_overdue else "note",
            f"The last finished window ended at {wording.moment(ended, facts.zone)}.",
        )
    yield from _recall(totals, facts.settings.alerts.min_recall)


def _classifier(facts: Facts, topic: Row) -> Iterator[Finding]:
    if topic["topic"] not in facts.topic_names:
        return
    if topic["only_matches"]:
        yield Finding("note", "It has learned nothing yet, so only posts with its words count.")
    audit = facts.audits[topic["topic"]]
    if audit and audit["version"] == topic["version"]:
        yield from (Finding("warning", text) for text in audit_warnings(audit))


def _recall(totals: Totals, least: float) -> Iterator[Finding]:
    recall = totals.recall
    if recall.recall_low is None or recall.recall_high is None:
        yield Finding("warning", f"Recall is not known. {recall.note or ''}".strip())
        return
    interval = wording.interval(recall.recall_low, recall.recall_high)
    causes = {
        "matched no keyword. More keywords, or a larger budget, would catch more": (
            recall.lost_to_keywords
        ),
        "were left out by the budget": recall.lost_to_budget,
        "fell in outages": recall.lost_to_outages,
    }
    cause = max(causes, key=lambda name: causes[name] or 0)
    if recall.recall_high < least:
        yield Finding("bad", f"Recall was low, at {interval}. Most missed posts {cause}.")
    elif recall.width > _WIDE_INTERVAL:
        yield Finding("warning", f"Recall is vague, at {interval}. A larger sample would help.")
    elif recall.recall_low >= least:
        yield Finding(
            "good", f"Recall, relative to the classifier, was above {wording.percent(least)}."
        )
    else:
        yield Finding("warning", f"Recall may have been low, at {interval}.")
    if recall.note:
        yield Finding("note", recall.note)
    if totals.at_budget * 2 > len(totals.windows):
        yield Finding("note", "The budget was spent in most windows.")
