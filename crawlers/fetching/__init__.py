"""Requests to a site, and what their replies say."""
