"""The site's own words: completions and spelling."""
