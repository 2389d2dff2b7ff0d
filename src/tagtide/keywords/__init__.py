"""Choosing the next window's keywords, and collecting their matches within the budget."""

from tagtide.keywords.gap import Gap, optimality_gap
from tagtide.keywords.methods import METHODS, select_keywords
from tagtide.keywords.observed import MEMORY, MEMORY_POSTS, Observed
from tagtide.keywords.pacing import Pacer
from tagtide.keywords.selection import Selection
from tagtide.keywords.simulation import simulate

__all__ = [
    "MEMORY",
    "MEMORY_POSTS",
    "METHODS",
    "Gap",
    "Observed",
    "Pacer",
    "Selection",
    "optimality_gap",
    "select_keywords",
    "simulate",
]
