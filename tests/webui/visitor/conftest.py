import pytest

from tests.support.web import file, page
from tests.support.widget import documented_policy


@pytest.fixture
def embed(tab, server, web):
    """Opens a page on another origin, under the documented policy, with the widget's tag at the {} of `frame`."""

    def embed(options, body="", css="", lang="en", origins=None, frame="<main><h1>Host</h1>{}</main>", **web_keys):
        server.set_web(allowed_origins=[web.url] if origins is None else origins, **web_keys)
        markup = frame.format(f'<script src="{server.url}/widget.js" {options}></script>{body}')
        headers = {"Content-Security-Policy": documented_policy(server.url)}
        web["/host.css"] = file(css, "text/css")
        web.fallback = page(markup, "Host", '<link rel="stylesheet" href="/host.css">', headers, lang)
        tab.goto(web.url)

    return embed
