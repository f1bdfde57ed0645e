"""The owner's fields and the sections in a search: their filters, facets and orders."""
