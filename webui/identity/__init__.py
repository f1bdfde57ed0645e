"""Who is asking: a host site's tokens, and a reverse proxy's word."""
