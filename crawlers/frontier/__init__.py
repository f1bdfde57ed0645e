"""What a crawl has yet to visit, and what it will not."""
