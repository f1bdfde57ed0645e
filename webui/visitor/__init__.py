"""What visitors see: the search pages, the widget and the feeds."""
