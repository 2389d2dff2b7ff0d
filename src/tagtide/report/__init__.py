"""The report: one HTML file with no script, whose charts are drawn ahead of time."""

from tagtide.report.facts import Facts
from tagtide.report.page import render

__all__ = ["Facts", "render"]
