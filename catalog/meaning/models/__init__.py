"""The models: which they are, their files, and running them on the processor."""
