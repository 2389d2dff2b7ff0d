"""Deciding which posts are about a topic."""

from tagtide.topics.topic import THRESHOLD, Definition, Topic

__all__ = ["THRESHOLD", "Definition", "Topic"]
