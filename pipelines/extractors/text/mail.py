"""Mail messages, and the web archives in the same form that wikis export as Word files."""

import email
import email.policy

from catalog.content import Content
from pipelines.extractors.base import Source
from pipelines.extractors.blocks import Outline
from pipelines.extractors.text.markup import add_html
from pipelines.extractors.text.plain import decode
from sites.site import Site


def extract_eml(source: Source, site: Site) -> Content:
    return read_message(source, site, "eml")


def read_message(source: Source, site: Site, type_: str) -> Content:
    """The subject and the body. Attachments and addresses are left out."""
    message = email.message_from_bytes(source.body.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
    title = str(message["Subject"] or "") if type_ == "eml" else ""
    outline = Outline()
    if (part := message.get_body(("html", "plain"))) and isinstance(body := part.get_payload(decode=True), bytes):
        inner = Source(source.url, body, str(part["Content-Type"] or ""))
        if part.get_content_subtype() == "html":
            page = add_html(inner, site, outline)
            title = title or page.title
        else:
            outline.add_paragraphs(decode(inner))
    content = outline.content(type_)
    content.title = title
    if sent := getattr(message["Date"], "datetime", None):
        content.date = sent.isoformat()
    return content
