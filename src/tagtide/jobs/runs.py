"""A run: live collection, or one replay, with the settings that its windows follow."""

import re

import polars as pl

from tagtide.collector import effective_settings
from tagtide.errors import TagtideError
from tagtide.jobs.topics import topic_names
from tagtide.settings import Settings, overridden
from tagtide.sources.recording import Recording
from tagtide.store import LIVE
from tagtide.store.steps import fingerprint
from tagtide.workspace import Workspace


class Run:
    """`sample_name` is apart from `name` so that a new budget reuses the old sample."""

    def __init__(self, settings: Settings, name: str = LIVE, sample_name: str = LIVE) -> None:
        self.settings = settings
        self.name = name
        self.sample_name = sample_name


def live_run(workspace: Workspace, window: str | None = None) -> tuple[Run, list[str]]:
    """The live run as the settings stand now, and the topics that it follows."""
    settings = live_settings(workspace, window)
    topics = topic_names(workspace, followed_only=True)
    if not topics:
        raise TagtideError("There is no topic to follow. Add one with `tagtide topic add`.")
    return Run(effective_settings(settings, topics)), topics


def live_settings(workspace: Workspace, window: str | None = None) -> Settings:
    settings = overridden(workspace.settings(), window=window)
    if settings.source is None:
        raise TagtideError(
            "There is no source. Add one, such as with `tagtide source add bluesky`."
        )
    return settings


def start_replay(
    workspace: Workspace,
    recording: Recording,
    settings: Settings,
    topic: str,
    name: str | None = None,
) -> Run:
    """Name a replay after its recording and settings, and list it in `runs`."""
    sampling, tracking = settings.sampling, settings.tracking_for(topic)
    stem = re.sub(r"\W+", "_", recording.name.partition(".")[0])
    sampled = f"{stem}-{settings.window}-s{sampling.rate:g}"
    # This refuses too many windows before anything is stored.
    recording.windows(settings.window_length)
    origin = recording.fingerprint(recording.span)
    sample_mark = fingerprint(origin, settings.window, sampling.rate, sampling.sampler)
    limits = f"m{tracking.max_keywords}" + (f"-b{tracking.budget}" if tracking.budget else "")
    mark = fingerprint(sample_mark, tracking.model_dump())
    run = Run(
        settings,
        name or f"{sampled}-{limits}-{tracking.method}-{mark[:6]}",
        f"{sampled}-{sample_mark[:6]}",
    )
    used = Settings(
        window=settings.window, time_zone=settings.time_zone, sampling=sampling, tracking=tracking
    )
    with workspace.store.write() as session:
        session.delete("runs", run=run.name)
        row = {
            "run": run.name,
            "sample_run": run.sample_name,
            "recording": recording.name,
            "settings": used.model_dump_json(
                include={"window", "time_zone", "sampling", "tracking"}
            ),
            "number": 0,
        }
        session.insert("runs", pl.DataFrame([row]))
    return run


def finish_replay(workspace: Workspace, run: Run) -> None:
    """Only now is it the latest, so that a replay cut short is not what commands show."""
    with workspace.store.write() as session:
        session.rows(
            "update runs set number = (select max(number) + 1 from runs) where run = $run",
            run=run.name,
        )


def stored_run(workspace: Workspace, name: str) -> Run:
    if name == LIVE:
        return Run(workspace.settings())
    with workspace.store.read() as session:
        [(sample_name, settings)] = session.rows(
            "select sample_run, settings from runs where run = $run", run=name
        )
    return Run(Settings.model_validate_json(settings), name, sample_name)
