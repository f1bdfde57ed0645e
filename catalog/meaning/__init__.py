"""Passages and their vectors, from a small local model: making, keeping and comparing them. Searches work without."""
