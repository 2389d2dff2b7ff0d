"""Follow a topic on social media, know how much you missed, and read each day's events."""
