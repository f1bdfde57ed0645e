"""Tells the views of a scripted page from the places within one view, by the ids that the page has."""

from urllib.parse import unquote

from catalog.content import Content
from sites.urls.routes import route_of, shell_of


def add_routes(url: str, content: Content) -> None:
    """Gives each link to a view its route, and the blocks of a view the anchors by which it links to them itself."""
    routed = [link for link in content.links if link.fragment[:1] in ("/", "!") and link.url.startswith("http")]
    if not routed:
        return
    ids, shell = {name for block in content.blocks for name in block.ids.split()}, shell_of(url)
    mark = _mark_of_anchors(ids, [link.fragment for link in routed if link.url == shell], route_of(url))
    for link in routed:
        if link.url != shell or unquote(link.fragment) not in ids:
            route, _, anchor = link.fragment.partition(mark or "#")
            link.url, link.fragment = link.url + route_of("#" + route), unquote(anchor)
    own = next((route for link in routed if shell_of(link.url) == shell and (route := route_of(link.url))), "")
    if own or route_of(url):  # a plain anchor would be taken for a route
        root = "" if route_of(url) else "!/" if own.startswith("#!") else "/"
        for block in content.blocks:
            block.anchor = block.anchor and mark and root + mark + block.anchor


def _mark_of_anchors(ids: set[str], fragments: list[str], own_route: str) -> str:
    """What stands before an id in the page's links to its own headings: "#", or a parameter such as "?id="."""
    for fragment in fragments:
        path, _, query = fragment.partition("?")
        name, _, value = query.partition("=")
        if unquote(fragment.partition("#")[2]) in ids:
            return "#"
        # A number is more likely to select a record, whose element then has it for an id.
        is_own = not own_route or unquote(route_of("#" + path)) == unquote(own_route.partition("?")[0])
        if is_own and unquote(value) in ids and not value.isdigit():
            return f"?{name}="
    return ""
