"""Mail addresses that Cloudflare hides from robots, and that its script puts back for a visitor."""

import re

from selectolax.lexbor import LexborHTMLParser

_PATH = "/cdn-cgi/l/email-protection"
_CODE = re.compile(r"(?:[0-9a-fA-F]{2}){2,500}")


def may_have_cloaked_addresses(markup: str) -> bool:
    return _PATH in markup or "data-cfemail" in markup


def restore_addresses(tree: LexborHTMLParser) -> None:
    for link in tree.css(f'a[href*="{_PATH}"]'):
        link.attrs["href"] = "mailto:"  # It leads to no page.
    for element in reversed(tree.css("[data-cfemail]")):
        if _CODE.fullmatch(code := element.attributes["data-cfemail"] or ""):
            key, *hidden = bytes.fromhex(code)
            element.replace_with(bytes(byte ^ key for byte in hidden).decode(errors="replace"))
