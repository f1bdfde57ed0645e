"""Syntax tree -> engine query: which pages match, and in which order."""
