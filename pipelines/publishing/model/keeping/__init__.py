"""Where the site model is worked out and kept: in `tables` on disk, and in `ledgers`, which are sums over pages.

The same steps fill them for a whole site, or bring saved ones up to date for a few pages.
"""
