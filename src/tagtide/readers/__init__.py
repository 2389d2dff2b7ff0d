"""One reader for every kind of file of posts."""

from tagtide.readers.options import ColumnNames, Need
from tagtide.readers.reading import Batch, Reader, Reading, read_posts
from tagtide.readers.report import Report

__all__ = ["Batch", "ColumnNames", "Need", "Reader", "Reading", "Report", "read_posts"]
