"""From what a page or a record says to the values of the owner's fields."""
