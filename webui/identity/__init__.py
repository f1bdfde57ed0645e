"""Who is asking: a host site's tokens, a reverse proxy's word, and single sign-on."""
