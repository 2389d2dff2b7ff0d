"""Choosing the next window's keywords, and collecting their matches within the budget."""

from tagtide.keywords.methods import METHODS, select_keywords
from tagtide.keywords.observed import MEMORY, Observed
from tagtide.keywords.pacing import Pacer
from tagtide.keywords.selection import Selection
from tagtide.keywords.simulation import simulate

__all__ = ["MEMORY", "METHODS", "Observed", "Pacer", "Selection", "select_keywords", "simulate"]
