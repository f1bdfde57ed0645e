"""File shares, through fsspec. A module for each protocol has its `connect`, and is imported only when it is needed."""
