"""What programs ask: the JSON API, assistants and metrics."""
