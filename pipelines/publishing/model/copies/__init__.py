"""Which pages are one page: `exact` copies and canonical links, `near_duplicates`, and the `folding` of both."""
