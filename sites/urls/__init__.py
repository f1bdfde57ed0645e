"""URLs: which belong to a site, and when two are one page."""
