"""Rights for single pages: what a generation holds for whom, and what one visitor sees of it."""
