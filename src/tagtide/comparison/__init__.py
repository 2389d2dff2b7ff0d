"""Trying methods and settings on a recording, where the true coverage is known."""

from tagtide.comparison.advice import Advice, recommend
from tagtide.comparison.trials import HINDSIGHT, SWEEPS, Setup, Sweep, Trials

__all__ = ["HINDSIGHT", "SWEEPS", "Advice", "Setup", "Sweep", "Trials", "recommend"]
