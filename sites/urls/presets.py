"""What is known about the URLs of common site software: which are one page, and which are not worth a request.

A rewrite drops only what it knows to be cosmetic, so an unknown module's parameters still tell pages apart.
"""

import re
from collections.abc import Callable, Container

from sites.settings.identity import IdentitySettings
from sites.urls.address import Address, parse

RECOGNISED_WITHIN = 200_000  # bytes
_MARKS = {
    b'<meta name="generator" content="MediaWiki': "mediawiki",
    b'<meta name="generator" content="WordPress': "wordpress",
    b'<link rel="https://api.w.org/"': "wordpress",
    b'content="DotNetNuke': "dotnetnuke",
    b"/Portals/_default/": "dotnetnuke",
    b"/stylesheets/dnndefault/": "dotnetnuke",
}


def denied_by_preset(site: IdentitySettings, url: str) -> str | None:
    """The rule that keeps this URL out, such as "the mediawiki preset (old revisions and differences)"."""
    if site.presets and (address := parse(url)) and address.scheme != "file":
        for preset in site.presets:
            if what := _denied(preset, address):
                return f"the {preset} preset ({what})"
    return None


def recognise(page: bytes) -> str:
    """The preset for the software that a web page's head says it was made with, or ""."""
    head = page[: page.find(b"</head>", 0, RECOGNISED_WITHIN) + 1]
    return next((preset for mark, preset in _MARKS.items() if mark in head), "")


def denied_by_software(preset: str, url: str) -> str | None:
    """As `denied_by_preset`, for a link on a page of that software. The host may have other programs beside it."""
    if not (address := parse(url)):
        return None
    if preset == "mediawiki" and not (_WIKI_SCRIPT.fullmatch(address.path) or _WIKI_SHORT.fullmatch(address.path)):
        return None
    return f"the {preset} preset ({what})" if (what := _denied(preset, address)) else None


def rewrite(preset: str, address: Address) -> Address:
    """The address that stands for all forms of this page. A denied one never shares a wanted page's identity."""
    return address if _denied(preset, address) else _REWRITES[preset](address)


def _denied(preset: str, address: Address) -> str | None:
    text = f"{address.path}?{'&'.join(address.parameters)}"
    return next((what for what, pattern in _DENIED[preset].items() if re.search(pattern, text, re.IGNORECASE)), None)


def _without(parameters: list[str], unwanted: Container[str]) -> list[str]:
    """`unwanted` holds names, and whole parameters such as "page=1"."""
    return [p for p in parameters if p.lower() not in unwanted and p.partition("=")[0].lower() not in unwanted]


_DNN_START = re.compile(r"/(?:tabid|forumid|threadid|postid|entryid|articleid|itemid|aff|aft)/-?\d+(?:/|$)|/ctl/")
_DNN_VIEWS = ("terms", "privacy", "login", "register")
_DNN_COSMETIC = {
    "skinsrc", "containersrc", "dnnprintmode", "popup", "returnurl", "portalid",
    "page=1", "pageid=1", "currentpage=1", "threadpage=1", "threadspage=1", "afpg=1",
}  # fmt: skip
# What the id of a thread, a post or an article makes redundant.
_DNN_IMPLIED = {
    "threadid": {"forumid", "scope=posts"},
    "postid": {"forumid", "scope=posts"},
    "forumid": {"scope=threads"},
    "aft": {"aff", "afv=topic"},
    "entryid": {"blogid"},
    "articleid": {"articletype=articleview"},
    "dnnprintmode": {"mid"},
}


def _dotnetnuke(address: Address) -> Address:
    if address.path.lower().endswith("/linkclick.aspx"):  # a file, whichever page links to it; its ticket has case
        return address._replace(parameters=_without(address.parameters, {"tabid", "mid", "forcedownload"}))
    path, parameters = _dotnetnuke_parts(address)
    values = dict(parameter.partition("=")[::2] for parameter in parameters)
    if (view := values.get("ctl") or path.strip("/").removesuffix(".aspx")) in _DNN_VIEWS:
        return address._replace(path="/", parameters=[f"ctl={view}"])
    unwanted = _DNN_COSMETIC.union(*(implied for name, implied in _DNN_IMPLIED.items() if name in values))
    return address._replace(path=path, parameters=sorted(set(_without(parameters, unwanted))))


def _dotnetnuke_parts(address: Address) -> tuple[str, list[str]]:
    """Read /Any/Words/tabid/7/name/value/Any-Title.aspx as /?tabid=7&name=value. The server ignores case."""
    path, parameters = address.path.lower(), [parameter.lower() for parameter in address.parameters]
    if start := _DNN_START.search(path):
        segments = path[start.start() :].strip("/").removesuffix(".aspx").split("/")
        parameters += [f"{name}={value}" for name, value in zip(segments[::2], segments[1::2], strict=False)]
        path = path[: start.start()] + "/"
    path = re.sub(r"/default\.aspx$", "/", path)
    has_tab = any(parameter.startswith("tabid=") for parameter in parameters)
    return "/" if has_tab and path.endswith("/") else path, parameters


def _wordpress(address: Address) -> Address:
    cosmetic = {"amp", "noamp", "doing_wp_cron", "unapproved", "moderation-hash", "paged=1", "page=1"}
    parameters = [re.sub(r"^page_id=", "p=", parameter) for parameter in _without(address.parameters, cosmetic)]
    if any(re.fullmatch(r"p=\d+", parameter) for parameter in parameters):
        parameters = _without(parameters, {"post_type"})
    return address._replace(path=re.sub(r"/page/1/?$", "/", address.path), parameters=parameters)


_WIKI_SCRIPT = re.compile(r"(?P<root>.*?)(?:/w|/wiki|/mediawiki)?/index\.php(?:/(?P<title>.*))?")
_WIKI_SHORT = re.compile(r"(?P<root>.*?)/wiki/(?P<title>.*)")
_WIKI_COSMETIC = {"title", "action=view", "printable", "useskin", "uselang", "useformat", "mobileaction", "rdfrom"}


def _mediawiki(address: Address) -> Address:
    match = _WIKI_SCRIPT.fullmatch(address.path) or _WIKI_SHORT.fullmatch(address.path)
    if not match:
        return address
    title = next((p.removeprefix("title=") for p in address.parameters if p.startswith("title=")), match["title"] or "")
    title = title.replace("%20", "_").replace("%26", "&").replace("%2B", "+")
    path = f"{match['root']}/wiki/{title}"
    return address._replace(path=path, parameters=_without(address.parameters, _WIKI_COSMETIC))


_REWRITES: dict[str, Callable[[Address], Address]] = {
    "dotnetnuke": _dotnetnuke,
    "mediawiki": _mediawiki,
    "wordpress": _wordpress,
}
_DENIED = {
    "dotnetnuke": {
        "edit and account forms": r"[/?&]ctl[/=](?:\w*edit\w*|module|tab|logoff|sendpassword|passwordreset|profile)\b",
        "forum replies and reports": r"[/?&](?:afv[/=](?:post|modreport|sendto)|action[/=](?:reply|quote))(?:[/?&]|$)",
        "search results": r"/search-?results\b.*[/?&](?:search|tag)[/=]",
    },
    "mediawiki": {
        "editing, history and other actions": r"[?&](?:action=(?!view(?:&|$))|veaction=|redlink=)",
        "old revisions and differences": r"[?&](?:oldid|diff)=",
        "the source of a redirect": r"[?&]redirect=no\b",
        "search results": r"/index\.php\?(?:.*&)?search=",
        # The lists of all pages and categories stay: they lead to pages that nothing else links to.
        "special pages": r"(?:/|[?&]title=)(?:special|spezial|sp%C3%A9cial|especial|speciale|speciaal|specjalna):"
        r"(?!allpages|categories|alle_seiten|toutes_les_pages|todas|mylanguage|filepath)",
    },
    "wordpress": {
        "administration and login": r"/wp-admin/|/wp-(?:login|signup|cron|comments-post)\.php",
        "interfaces for programs": r"/wp-json/|/xmlrpc\.php|[?&]rest_route=|[^/]/(?:trackback|embed)/\?|[?&]embed=true",
        "reply, share and cart links": r"[?&](?:replytocom|share|like_comment|add-to-cart|add_to_wishlist|_wpnonce)=",
        "previews": r"[?&]preview(?:_id)?=",
        "comment feeds": r"/comments/feed/|[?&]feed=comments-|/\d{4}/(?:\d\d/){1,2}(?!\d+/)[^/?]+/feed/"
        r"|[?&]feed=\w+&(?:p|page_id)=",
        "feeds of tags, categories and authors": r"/(?:tag|category|author)/[^?]+/feed/(?:\w+/)?\?"
        r"|[?&]feed=\w+&(?:tag|cat|author)=",
        "search results": r"/(?:index\.php)?\?(?:.*&)?s=",
    },
}
