"""Table definitions, queries and ready-made analyses, one to a file."""
