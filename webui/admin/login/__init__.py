"""Who gets into the admin pages."""
