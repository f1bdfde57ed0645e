"""Finding the web servers in an organisation's own address range."""
