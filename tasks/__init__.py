"""Prefect tasks: read the store, compute, write the store."""
