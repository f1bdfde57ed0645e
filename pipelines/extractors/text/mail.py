"""Mail messages, and the web archives in the same form that wikis export as Word files."""

import base64
import email
import email.policy
import functools
import time
from collections.abc import Iterator
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from typing import cast

from catalog.content import Content
from pipelines.extractors.attachments import Attachment, add_attachments
from pipelines.extractors.base import Source
from pipelines.extractors.blocks import Outline
from pipelines.extractors.text.markup import add_html
from pipelines.extractors.text.plain import decode
from sites.site import Site

# Bcc is kept only in the sender's copy, and is meant to be seen by nobody.
_PEOPLE = ("From", "To", "Cc")
_BODIES = ("text/html", "text/plain")
# Headers are read as text, since the parser of addresses drops or fails on those that break its grammar.
_POLICY = email.policy.default.clone(header_factory=HeaderRegistry(use_default_map=False), refold_source="none")


def extract_eml(source: Source, site: Site) -> Content:
    """The body leads, so that it is the snippet of a mail that was found by its subject."""
    started = time.monotonic()
    message, outline, files = _parse(source), Outline(), []
    for part in _shown_parts(message):
        if part.get_content_type() in _BODIES and not part.get_filename() and not _is_attached(part):
            _add_body(part, source, site, outline)
        elif not _is_decoration(part):
            files.append(Attachment(part.get_filename(""), part["Content-Type"] or "", functools.partial(_bytes, part)))
    outline.start_part()
    for header in _PEOPLE:
        if people := ", ".join(message.get_all(header, ())):
            outline.add(f"{header}: {people}")
    add_attachments(files, source.url, site, outline, started)
    content = outline.content("eml")
    content.title, content.date = str(message["Subject"] or ""), _date(message)
    return content


def read_web_archive(source: Source, site: Site) -> Content:
    message, outline = _parse(source), Outline()
    parts = (part for type_ in _BODIES for part in message.walk() if part.get_content_type() == type_)
    title = _add_body(part, source, site, outline) if (part := next(parts, None)) is not None else ""
    content = outline.content("doc")
    content.title, content.date = title, _date(message)
    return content


def _parse(source: Source) -> EmailMessage:
    return email.message_from_bytes(source.body.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_POLICY)


def _shown_parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Of alternatives, the richest body, which comes last. A forwarded mail is one part."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children = cast(list[EmailMessage], part.get_payload())
    if part.get_content_subtype() == "alternative":
        bodies = [child for child in children if child.is_multipart() or child.get_content_type() in _BODIES]
        children = [child for child in children if child not in bodies[:-1]]
    for child in children:
        yield from _shown_parts(child)


def _is_attached(part: EmailMessage) -> bool:
    return part.get_content_disposition() == "attachment"


def _is_decoration(part: EmailMessage) -> bool:
    """A signature, or a picture that the body shows."""
    is_shown = part.get_content_maintype() == "image" and "Content-ID" in part and not _is_attached(part)
    return is_shown or part.get_content_subtype().endswith("-signature")


def _add_body(part: EmailMessage, source: Source, site: Site, outline: Outline) -> str:
    """Returns the title, if it is HTML."""
    inner = Source(source.url, _bytes(part), str(part["Content-Type"] or ""))
    if part.get_content_subtype() == "html":
        return add_html(inner, site, outline).title
    outline.add_paragraphs(decode(inner))
    return ""


def _bytes(part: EmailMessage) -> bytes:
    if not part.is_multipart():
        return cast(bytes, part.get_payload(decode=True) or b"")
    forwarded = b"".join(inner.as_bytes() for inner in cast(list[EmailMessage], part.get_payload()))
    # The standard forbids this encoding for a mail within a mail, so the parser leaves it. Some programs use it.
    is_encoded = str(part["Content-Transfer-Encoding"]).strip().lower() == "base64"
    return base64.b64decode(forwarded) if is_encoded else forwarded


def _date(message: EmailMessage) -> str:
    try:
        return parsedate_to_datetime(str(message["Date"])).isoformat()
    except (ValueError, OverflowError):
        return ""
