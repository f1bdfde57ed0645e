"""What only the whole site can tell: its template, its copies and its link texts."""
