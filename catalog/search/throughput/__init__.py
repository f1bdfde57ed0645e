"""What a server adds to a search: results that it keeps, and processes for its other cores."""
