"""What the engine holds of a site: its store, its generations, the swap between them, and the lease over all."""
