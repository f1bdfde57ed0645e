"""A search on a visitor's behalf, from its parameters to its entry in the query log."""
