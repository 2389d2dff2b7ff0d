"""The jobs behind the commands, as plain functions that take and return frames."""
