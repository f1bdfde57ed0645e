"""Single pages, fetched and published between crawls or during one.

`asking` puts them on their site's list in the engine. `working` takes them from there, in the command's own process or
in the `helper` of a web server. It fetches them by `visiting`, and gives their records to the publisher.
Besides the owner, `indexnow` and `watching` ask.
"""
