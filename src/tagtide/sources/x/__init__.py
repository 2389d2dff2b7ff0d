"""X's API v2, where every post costs money."""
