"""Which run a command means."""

from tagtide.errors import TagtideError
from tagtide.store import LIVE
from tagtide.store.session import Session


def resolve_run(session: Session, name: str | None = None) -> str:
    """The named run; with no name, the live one if it has any posts, else the `latest` replay."""
    replays = [run for (run,) in session.rows("select run from runs order by number desc")]
    if name is None:
        [(is_live,)] = session.apply("has_live_results")
        return LIVE if is_live or not replays else str(replays[0])
    if name == "latest" and replays:
        return str(replays[0])
    if name != LIVE and name not in replays:
        raise TagtideError(f"There is no run {name!r}. Choose from: {', '.join([LIVE, *replays])}.")
    return name


def sample_run(session: Session, run: str) -> str:
    """The name that a run's rows in `samples` and `verdicts` carry."""
    found = session.rows("select sample_run from runs where run = $run", run=run)
    return str(found[0][0]) if found else run
