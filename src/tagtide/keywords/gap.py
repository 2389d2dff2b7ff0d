"""How far the optimiser is from the best possible, on the paper's own problem."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import optimize, sparse

from tagtide.errors import TagtideError
from tagtide.keywords import baselines
from tagtide.keywords.baselines import Counts
from tagtide.keywords.evidence import Evidence
from tagtide.keywords.methods import request_for
from tagtide.keywords.optimiser import POSTS, Problem, amounts_of, maximise, plan_at
from tagtide.keywords.selection import Floats, Ints


class Gap(NamedTuple):
    """Shares of the sample's on-topic posts. No keywords within both limits cover over `bound`."""

    keywords: list[str]
    coverage: float
    atm_coverage: float
    bound: float
    is_exact: bool
    """Whether `bound` is the optimum itself, and not that of the linear relaxation."""

    @property
    def gap(self) -> float:
        """The share of the bound that the optimiser's keywords fall short by."""
        return max(0.0, 1 - self.coverage / self.bound) if self.bound else 0.0


def optimality_gap(
    sample: pl.DataFrame,
    *,
    max_keywords: int,
    budget: int | None,
    min_posts: int = 1,
    seconds: float = 20.0,
) -> Gap:
    """Cover one sample (text, weight, on_topic) with single words whose summed volume fits.

    HiGHS has `seconds` for the linear relaxation, and as long again for the exact optimum.
    """
    if sample.is_empty() or not sample["on_topic"].any():
        raise TagtideError("The sample has no on-topic post to cover. Use a larger one.")
    request = request_for(max_keywords, budget, (), (), False)
    counts = Counts.of(Evidence.of(sample, tags_only=False), request, min_posts)
    papers = baselines.atm(counts, max_keywords, request.budget)
    ours = _best_cover(counts, papers, max_keywords, request.budget)
    bound, is_exact = _bound(counts, max_keywords, request.budget, seconds)
    keywords = counts.sample.index.vocabulary.gather(counts.columns[ours]).to_list()
    return Gap(keywords, _coverage(counts, ours), _coverage(counts, papers), bound, is_exact)


def _best_cover(counts: Counts, papers: Ints, max_keywords: int, budget: float) -> Ints:
    """Our optimiser's answer to the paper's problem, as places in `counts.columns`."""
    weight = counts.target_weight
    problem = Problem.of(counts.targets, amounts_of(weight, np.ones(len(weight))))
    problem.totals[:, POSTS] = counts.volume
    problem = problem._replace(summed=True)
    # Where many rare words fill the budget, the paper's order of bargains is the better start.
    swapped = plan_at(problem, 0.0, max_keywords, budget=budget, start=papers)
    priced = maximise(problem, max_keywords, budget)
    return max(priced, swapped, key=lambda plan: plan.on_topic).keywords


def _coverage(counts: Counts, chosen: Ints) -> float:
    is_covered = np.diff(counts.targets[:, chosen].indptr) > 0
    return float(counts.target_weight[is_covered].sum() / counts.target_weight.sum())


def _bound(counts: Counts, max_keywords: int, budget: float, seconds: float) -> tuple[float, bool]:
    """The variables are the keywords, chosen or not, and then the posts, covered or not."""
    fits = np.flatnonzero(counts.volume <= budget)
    posts, weight = len(counts.target_weight), counts.target_weight / counts.target_weight.mean()

    def per_keyword(values: Floats) -> Floats:
        return np.append(values, np.zeros(posts))

    needs_keyword = sparse.hstack([-counts.targets[:, fits], sparse.eye_array(posts)], format="csr")
    limits = [
        optimize.LinearConstraint(needs_keyword, ub=0),
        optimize.LinearConstraint(per_keyword(np.ones(len(fits))), ub=max_keywords),
        optimize.LinearConstraint(per_keyword(counts.volume[fits]), ub=budget),
    ]
    for is_exact in (True, False):
        found = optimize.milp(
            np.append(np.zeros(len(fits)), -weight),
            constraints=limits,
            integrality=per_keyword(np.full(len(fits), is_exact)).astype(np.int64),
            bounds=optimize.Bounds(0, 1),
            options={"time_limit": seconds, "mip_rel_gap": 0.0},
        )
        if found.success and found.fun is not None:
            return abs(found.fun) / posts, is_exact
    raise TagtideError(
        f"The bound for {posts:,} on-topic posts took over {seconds:g} s. "
        "Use a smaller sample, or allow more time."
    )
