"""Replies are read here, in worker processes."""
