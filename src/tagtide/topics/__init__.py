"""Deciding which posts are about a topic."""

from tagtide.topics.topic import THRESHOLD, Classifier, Definition, Topic

__all__ = ["THRESHOLD", "Classifier", "Definition", "Topic"]
