"""One GET of one address and port. It follows no redirect, tries nothing twice, and uses no proxy."""

import asyncio
import contextlib
import errno
import functools
import http.client
import io
import re
import socket
import ssl
from types import SimpleNamespace
from typing import Any
from urllib.parse import urljoin

import msgspec
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from crawlers.discovery.plan import IpAddress, Target
from sites.errors import SiteseekError

MAX_REPLY_BYTES = 128 * 1024
MAX_TEXT = 200


class Server(msgspec.Struct, frozen=True, kw_only=True):
    """A web server that answered. All its texts come from a stranger."""

    url: str  # its home page, by name if it has one
    address: str
    port: int
    status: int
    name: str = ""  # the host name of its address
    title: str = ""
    software: str = ""  # its Server header
    location: str = ""  # where it redirects to


async def probe(target: Target, timeout: float) -> Server | None:
    """None if nothing that speaks HTTP answers in time."""
    reply = bytearray()
    try:
        async with asyncio.timeout(timeout):
            await _get(target, reply)
    except OSError as error:
        if error.errno in (errno.EMFILE, errno.ENFILE):  # taking this for silence would miss servers
            raise SiteseekError("Discovery ran out of open files. Lower the rate, or raise `ulimit -n`.") from None
    if not (server := describe(target, bytes(reply))):
        return None
    with contextlib.suppress(TimeoutError):
        if not target.address.is_loopback:
            name = await asyncio.wait_for(asyncio.to_thread(host_name, target.address), timeout)
            return msgspec.structs.replace(server, name=name, url=target.url(name))
    return server


def host_name(address: IpAddress) -> str:
    """Empty unless the name leads back to the address: whoever holds an address can give it any name."""
    with contextlib.suppress(OSError, UnicodeError):
        name = socket.gethostbyaddr(str(address))[0].lower()
        if re.fullmatch(r"[a-z0-9_.-]+", name) and str(address) in {i[4][0] for i in socket.getaddrinfo(name, None)}:
            return name
    return ""


def describe(target: Target, reply: bytes) -> Server | None:
    """Read a reply, which may be cut short at any point."""
    recording: Any = SimpleNamespace(makefile=lambda _: io.BytesIO(reply))  # as much of a socket as is needed
    response = http.client.HTTPResponse(recording)
    try:
        response.begin()
    except (http.client.HTTPException, ValueError):
        return None
    body, location = b"", ""
    with contextlib.suppress(http.client.HTTPException, ValueError, OverflowError):
        while len(body) < len(reply) and (part := response.read1(len(reply))):
            body += part
    with contextlib.suppress(ValueError):
        if 300 <= response.status < 400:
            location = urljoin(target.url(), response.headers.get("Location", "").strip())
    title = LexborHTMLParser(html_to_unicode(response.headers.get("Content-Type"), body)[1]).css_first("title")
    return Server(
        url=target.url(),
        address=str(target.address),
        port=target.port,
        status=response.status,
        title=_line(title.text() if title else ""),
        software=_line(response.headers.get("Server", "")),
        location=_line(location),
    )


async def _get(target: Target, reply: bytearray) -> None:
    """Fills `reply` as it goes, so that what came before a timeout or a reset still counts."""
    tls = _any_certificate() if target.scheme == "https" else None
    reader, writer = await asyncio.open_connection(str(target.address), target.port, ssl=tls)
    try:
        host = target.url().split("/")[2]
        headers = f"Host: {host}\r\nUser-Agent: Siteseek (discovery)\r\nAccept: text/html,*/*\r\nConnection: close"
        writer.write(f"GET / HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        while part := await reader.read(MAX_REPLY_BYTES - len(reply)):
            reply += part
            if b"</title>" in reply[-len(part) - 8 :].lower():
                break
    finally:
        writer.transport.abort()


@functools.cache
def _any_certificate() -> ssl.SSLContext:
    """Certificates are for names, and this asks by address. Nothing secret is sent, and a crawl does verify."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _line(text: str) -> str:
    return " ".join(text.split())[:MAX_TEXT]
