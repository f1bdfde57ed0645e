"""Which formats can be read, and which of them a file is."""
