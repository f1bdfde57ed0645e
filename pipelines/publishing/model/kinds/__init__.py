"""What kind of page each is: a listing, a talk page, a stub or an old version, and which of its text is not its own."""
