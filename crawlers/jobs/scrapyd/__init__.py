"""scrapyd, which carries out the crawls of the schedule and of the admin pages."""
