"""A run, from queued to ended."""
