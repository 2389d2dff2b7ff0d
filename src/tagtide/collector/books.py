"""Each recent window's plan and pacers."""

from datetime import datetime, timedelta

import polars as pl

from tagtide.collector.state import State, Tally
from tagtide.keywords import Pacer, Selection
from tagtide.plan import Plan, TopicPlan
from tagtide.windows import Window

_WINDOWS_KEPT = 3
_TIME_KEPT = timedelta(minutes=2)


class Books:
    """Opens a tally for each window that posts arrive in, and keeps it a while for late ones."""

    def __init__(self, state: State, plan: Plan) -> None:
        self.state, self.plan = state, plan
        self._pacers: dict[tuple[Window, str], Pacer] = {}

    def follow(self, plan: Plan) -> None:
        """Take up the published plan. Open windows change over, and keep what they have spent."""
        if plan == self.plan and all(t.plan == plan for t in self._open_tallies(plan)):
            return
        self.settle()
        self._pacers.clear()
        self.plan = plan
        for tally in self._open_tallies(plan):
            tally.plan = plan

    def window(self, moment: datetime) -> Window:
        is_planned = moment >= self.plan.window_start
        return Window.containing(moment, self.plan.window.length if is_planned else self._earlier())

    def window_starts(self, times: pl.Expr) -> pl.Expr:
        return (
            pl.when(times >= self.plan.window_start)
            .then(times.dt.truncate(self.plan.window.length))
            .otherwise(times.dt.truncate(self._earlier()))
        )

    def is_open(self, window: Window) -> bool:
        return any((t.start, t.end) == (window.start, window.end) for t in self.state.tallies)

    def tally(self, window: Window) -> Tally:
        tallies = self.state.tallies
        if not self.is_open(window):
            # A window that is caught up must not use keywords that were chosen for a later one.
            plans = [self.plan, *(tally.plan for tally in reversed(tallies))]
            plan = next((plan for plan in plans if plan.window_start < window.end), self.plan)
            tallies.append(Tally(start=window.start, end=window.end, plan=plan))
            tallies.sort(key=lambda tally: tally.start)
        return next(t for t in tallies if (t.start, t.end) == (window.start, window.end))

    def pacer(self, window: Window, topic: TopicPlan) -> Pacer:
        if (window, topic.topic) not in self._pacers:
            saved = self.tally(window).pacers.get(topic.topic)
            selection = Selection.from_dict(topic.selection)
            self._pacers[window, topic.topic] = Pacer(window, topic.budget, selection, saved)
        return self._pacers[window, topic.topic]

    def room(self, window: Window, topic: TopicPlan) -> float:
        """How many more posts the topic may track in the window."""
        if topic.budget is None:
            return float("inf")
        return max(0, topic.budget - self.pacer(window, topic).spent)

    def tags(self) -> list[str]:
        """The plan's keywords that are one hashtag, without the sign."""
        keywords = (keyword for topic in self.plan.topics for keyword in topic.keywords)
        return [word[1:] for word in keywords if word.startswith("#") and " " not in word]

    def settle(self) -> None:
        """Bring the state up to date, ready to be saved."""
        state = self.state
        for (window, topic), pacer in self._pacers.items():
            self.tally(window).pacers[topic] = pacer.state()
        while (
            len(state.tallies) > _WINDOWS_KEPT
            and state.until
            and state.tallies[0].end < state.until - _TIME_KEPT
        ):
            state.forgotten = state.tallies.pop(0).end
            self._pacers.clear()

    def _earlier(self) -> timedelta:
        """The length of the windows before the plan's, since the user may have changed it."""
        before = [t.end - t.start for t in self.state.tallies if t.start < self.plan.window_start]
        return before[-1] if before else self.plan.window.length

    def _open_tallies(self, plan: Plan) -> list[Tally]:
        since = max(plan.window_start, self.state.until or plan.window_start)
        return [tally for tally in self.state.tallies if tally.end > since]
