"""How good a classifier is on posts drawn at random."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv

_TAILS = (0.025, 0.975)


class Stratum(NamedTuple):
    """The posts that got one verdict: how many there are, were audited, and were on topic."""

    size: float
    audited: int
    on_topic: int


class Estimate(NamedTuple):
    value: float | None
    low: float | None
    high: float | None


_POOR = 0.5
_UNKNOWN = Estimate(None, None, None)


def audited_precision(accepted: Stratum) -> Estimate:
    """With the 95% Clopper-Pearson interval."""
    hits, misses = accepted.on_topic, accepted.audited - accepted.on_topic
    if not accepted.audited:
        return _UNKNOWN
    low = betaincinv(hits, misses + 1, _TAILS[0]) if hits else 0
    high = betaincinv(hits + 1, misses, _TAILS[1]) if misses else 1
    return Estimate(hits / accepted.audited, float(low), float(high))


def audited_recall(accepted: Stratum, rejected: Stratum) -> Estimate:
    """With a 95% interval from each stratum's Jeffreys posterior, scaled by the stratum's size."""
    strata = (accepted, rejected)
    if not all(stratum.audited and stratum.size for stratum in strata):
        return _UNKNOWN
    caught, missed = (size * on_topic / audited for size, audited, on_topic in strata)
    if not caught + missed:
        return _UNKNOWN
    random = np.random.default_rng(0)
    may_catch, may_miss = (
        size * random.beta(on_topic + 0.5, audited - on_topic + 0.5, 20_000)
        for size, audited, on_topic in strata
    )
    low, high = np.quantile(may_catch / (may_catch + may_miss), _TAILS)
    recall = caught / (caught + missed)
    return Estimate(recall, min(float(low), recall), max(float(high), recall))


def audit_warnings(audit: Mapping[str, Any]) -> Iterator[str]:
    """A sentence for each measure whose whole interval is poor."""
    faults = {
        "precision": "accepts mostly off-topic posts",
        "recall": "rejects most on-topic posts",
    }
    for measure, fault in faults.items():
        if (high := audit[f"{measure}_high"]) is not None and high < _POOR:
            yield (
                f"An audit found that version {audit['version']} of the classifier {fault}. "
                "Teach it with `tagtide label`, or change its words or examples."
            )
