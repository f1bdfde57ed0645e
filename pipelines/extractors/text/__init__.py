"""Formats that are text or HTML inside."""
