"""Between crawls, look at each site's sitemaps and feeds, and ask for the pages that they say have changed.

`turns` chooses which to ask for, `looking` fetches them, and `changes` compares them with the look before.
"""
