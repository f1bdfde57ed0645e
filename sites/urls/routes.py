"""Routes: fragments such as `#/guide` and `#!/guide`, by which one scripted page shows many views.

A route is part of a page's address. Any other fragment is a place within a page.
"""

import re
from urllib.parse import quote

_MAY_BE_ANCHOR = re.compile(r"\?\w+=(?!\d+$)[^&?]+$")


def route_of(url: str) -> str:
    """With its "#", as a browser spells it. Empty for any other fragment, and for `#/`, which is the page itself."""
    if "#" not in url or not (fragment := url.partition("#")[2].partition("#")[0].strip()).startswith(("/", "!")):
        return ""
    fragment = fragment.removesuffix("?")
    return "#" + quote(fragment, "!$%&'()*+,/:;=?@[]^{|}", errors="replace") if fragment.strip("!/") else ""


def shell_of(url: str) -> str:
    """What the server is asked for."""
    return url.partition("#")[0]


def without_anchor(url: str) -> str:
    return shell_of(url) + route_of(url)


def link_to(url: str, anchor: str) -> str:
    """In a view, an anchor starts with what that view puts before it: "#", or a parameter such as "?id="."""
    if not anchor or ("#" in url and anchor[0] not in "#?"):
        return url
    mark, name = (anchor[0], anchor[1:]) if "#" in url else ("#", anchor)
    return url + mark + quote(name, safe="=/?:@!$&()*+,;#")


def pages_behind(link: str) -> list[str]:
    """The URLs that a link to a place in a page may stand for, the likeliest first. `#/a?id=setup` may be either."""
    shell, route = shell_of(link), route_of(link)
    return list(dict.fromkeys([shell + route, shell + route_of(_MAY_BE_ANCHOR.sub("", route))]))
