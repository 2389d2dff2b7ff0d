"""Live collection into the inbox. `running.collect` does it, and `jobs.inbox.drain` loads it."""

from tagtide.collector.allowance import Population, effective_settings, population, tags_only
from tagtide.collector.health import Health, collected_until, collector_health

__all__ = [
    "Health",
    "Population",
    "collected_until",
    "collector_health",
    "effective_settings",
    "population",
    "tags_only",
]
