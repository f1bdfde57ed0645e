"""Replies that look like success and may be a failure. None replaces a good copy before it has been judged.

One reply cannot show whether a page was shortened or its server is in trouble. So a doubtful record waits inside the
good one (`waiting`), and once the other replies are in, `settling` keeps one of the two. Nothing here needs a crawl.
"""
