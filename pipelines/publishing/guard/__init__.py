"""The guard: a generation that looks like the result of an accident does not go live."""
