"""Where pages come from. A source lists what is there, and fetches one thing."""
