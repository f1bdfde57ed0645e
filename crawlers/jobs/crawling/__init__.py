"""A run inside its Scrapy process: from its arguments, through its progress, to its publish."""
