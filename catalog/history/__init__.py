"""What has happened: runs, the query log and what it adds up to, and the items of news feeds."""
