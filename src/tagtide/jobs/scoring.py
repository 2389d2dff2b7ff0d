"""A finished window's counts, yields and recall."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import polars as pl

from tagtide.collector import population
from tagtide.jobs.judging import judge
from tagtide.jobs.observing import observed, window_scope
from tagtide.jobs.runs import Run, stored_run
from tagtide.sampling import estimate_recall
from tagtide.sources.recording import Recording
from tagtide.store import LIVE, Session
from tagtide.store.steps import Rows, Step, fingerprint
from tagtide.text.matching import in_languages, keywords_in
from tagtide.topics import Topic
from tagtide.topics.languages import language_note
from tagtide.windows import Window
from tagtide.workspace import Workspace


class Scoring:
    """One window's score as a step. With a `recording`, the true recall is measured too."""

    def __init__(
        self,
        workspace: Workspace,
        run: Run,
        topic: Topic,
        window: Window,
        recording: Recording | None = None,
    ) -> None:
        self._run, self._topic, self._window, self._recording = run, topic, window, recording
        self._workspace = workspace
        self._languages = run.settings.tracking_for(topic.name).languages
        scope = window_scope(run, topic.name, window)
        with workspace.store.read() as session:
            [state] = session.apply(
                "window_state", **scope, sample_run=run.sample_name, window_end=window.end
            )
        keywords, self._budget, outages, *posts = state
        self._outages = [Window(*outage) for outage in outages or ()]
        self._evidence = fingerprint(keywords, posts)
        truth = recording and recording.fingerprint(window)
        inputs = [state, window.end, truth, topic.fingerprint, topic.version, self._languages]
        self.step = Step("score", scope, ["windows"], inputs)

    def rows(self) -> dict[str, pl.DataFrame]:
        seen = observed(self._workspace, self._run, self._topic.name, self._window, self._evidence)
        sampling = self._how_sampled()
        recall = estimate_recall(seen, outages=self._outages, languages=self._languages, **sampling)
        # A replay says this once, for the whole recording.
        unknown = self._run.name == LIVE and language_note(
            self._topic, seen.sample.filter(in_languages(self._languages))
        )
        if unknown:
            recall = replace(recall, note=f"{recall.note or ''} {unknown}".strip())
        on_topic = int(seen.tracked["on_topic"].sum())
        row = {
            "window_end": self._window.end,
            "keywords": len(seen.keywords),
            "budget": self._budget,
            "tracked": seen.tracked.height,
            "on_topic": on_topic,
            "sampled": seen.sample.height,
            "sampled_on_topic": seen.sample["on_topic"].sum(),
            "true_recall": self._true_recall(on_topic),
            "topic_version": self._topic.version,
            "evidence": self._evidence,
        }
        matched = seen.tracked.select("keywords", "on_topic", weight=1.0)
        if sampling.get("unfiltered"):
            # Only on-topic posts were kept, so the sample stands for the other matches.
            others = seen.sample.filter(~pl.col("on_topic"), in_languages(self._languages))
            others = others.select(keywords_in(others, seen.keywords), "on_topic", "weight")
            matched = pl.concat([matched, others], how="vertical_relaxed")
        return {
            "windows": pl.DataFrame([row | asdict(recall)]),
            "yields": _yields(matched, seen.keywords),
        }

    def record_yields(self, session: Session, rows: Rows) -> None:
        session.apply("record_yields", yields=rows["yields"], **self.step.scope)

    def _how_sampled(self) -> dict[str, Any]:
        settings = self._run.settings
        if self._recording or self._run.name != LIVE:
            return {"sampler": settings.sampling.sampler}
        sampled = population(settings)
        return {
            "sampler": settings.sampling.sampler,
            "same_source": sampled.supports_recall,
            "known_rate": sampled.known_rate,
            "unfiltered": sampled.classifies_all and self._budget is None,
        }

    def _true_recall(self, caught: int) -> float | None:
        if self._recording is None:
            return None
        posts = self._recording.everything(self._window).filter(in_languages(self._languages))
        total = int(judge(self._topic, posts)["on_topic"].sum())
        return caught / total if total else None


def _yields(matched: pl.DataFrame, keywords: Sequence[str]) -> pl.DataFrame:
    counts = (
        matched.select("on_topic", "weight", keyword="keywords")
        .explode("keyword")
        .group_by("keyword")
        .agg(posts=pl.sum("weight").round().cast(pl.Int64), on_topic=pl.sum("on_topic"))
    )
    listed = pl.DataFrame({"keyword": keywords}, schema={"keyword": pl.String})
    return listed.join(counts, on="keyword", how="left").fill_null(0)


def rescore(workspace: Workspace, run: str, topic: Topic, windows: Sequence[Window]) -> None:
    """Refresh windows whose posts this version of the topic has judged again."""
    scored = stored_run(workspace, run)
    for window in windows:
        scoring = Scoring(workspace, scored, topic, window)
        scoring.step.bring_up_to_date(workspace.store, scoring.rows, scoring.record_yields)
