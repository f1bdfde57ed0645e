"""What Siteseek knows of languages and their words, outside the engine."""
