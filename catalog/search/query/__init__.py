"""Text -> syntax tree, and from tree to tree. Nothing here asks the engine."""
