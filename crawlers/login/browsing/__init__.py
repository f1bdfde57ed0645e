"""A login in Chromium, for providers, forms of several steps, and forms that a script builds or sends."""
