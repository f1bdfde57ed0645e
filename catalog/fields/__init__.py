"""The owner's fields and the sections of a site, as publishing and searching both need them."""
