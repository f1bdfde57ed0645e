"""Tree -> tree: the other ways in which pages write a query's words."""
