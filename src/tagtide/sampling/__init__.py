"""Drawing a window's sample, and estimating from it what tracking missed."""

from tagtide.sampling.intervals import Recall, overall_recall
from tagtide.sampling.recall import estimate_recall
from tagtide.sampling.samplers import SAMPLERS, draw_sample

__all__ = ["SAMPLERS", "Recall", "draw_sample", "estimate_recall", "overall_recall"]
