"""Prefect flows, each a short outline of named steps."""
