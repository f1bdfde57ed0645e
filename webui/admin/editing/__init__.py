"""The forms that change siteseek.toml."""
