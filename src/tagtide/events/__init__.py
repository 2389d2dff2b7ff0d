"""Grouping posts into events, describing them, and following them from day to day."""
