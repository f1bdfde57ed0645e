"""Taking pages out of search, and allowing them again."""
