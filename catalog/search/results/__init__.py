"""What a search shows of its hits: snippets, their links, and facets."""
