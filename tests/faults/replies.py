"""Faults of the site: a reply stalls, never ends, breaks off or unpacks to gigabytes, or errors answer 200."""

import contextlib
import functools
import itertools
import threading
import time
import zlib

import brotli
import psutil
import zstandard

from tests.faults import kills
from tests.faults.editions import SPARE
from tests.support.web import Response, moved, page

HTML = {"Content-Type": "text/html"}
BOMB_BYTES = 4 * 2**30
MOST_MEMORY = 2**30  # of any one process of the run
_ZEROS = bytes(2**24)
_GZIP_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"


def _crawl_with(case, reply, paths, **keys):
    """None of these paths changes between editions, so a run that rides the fault out publishes the new one whole."""
    rig, path = case.rig, case.choose(*paths)

    def route(_):
        case.proxy.spring(path)
        return reply()

    rig.web[path] = route
    rig.crawler.site(rig.web, schedule="never", **keys)
    case.must_publish = path != "/robots.txt"  # without it, and without a copy, nothing may be fetched
    process, peak = case.start(), 0
    while process.poll() is None and peak < MOST_MEMORY:
        with contextlib.suppress(psutil.Error):
            run = psutil.Process(process.pid)
            peak = max(peak, *(each.memory_info().rss for each in (run, *run.children())))
        time.sleep(0.1)
    assert peak < MOST_MEMORY, f"A process of the run took {peak >> 20} MB."
    case.finish(process)


def _passing_failure_at(case):
    """A page that fails for a passing cause keeps its last good copy, if it has one."""
    return [SPARE, "/robots.txt", "/sitemap.xml", *(["/0.html", "/6.html"] if case.rig.edition else [])]


def reply_stalls(case):
    released = threading.Event()
    case.stack.callback(released.set)

    def half():
        yield b"<html><body><p>Half a page"
        released.wait()

    replies = {
        "no headers": lambda: released.wait() and Response(b"", 500),
        "half a body": lambda: Response(half(), 200, HTML),
        "less than its length": lambda: Response(half(), 200, HTML | {"Content-Length": "5000"}),
    }
    _crawl_with(case, replies[case.choose(*replies)], _passing_failure_at(case), timeout=2)


def reply_never_ends(case):
    def drip(piece, start=b""):
        return itertools.chain([start], (time.sleep(0.05) or piece for _ in itertools.count()))

    def flood(start=b""):
        return itertools.chain([start], itertools.repeat(b"<p>more</p>\n" * 50_000))

    member, nothing = zlib.compress(b"<p>short</p>", wbits=31), b"\x00\x00\x00\xff\xff"  # an empty deflate block
    slow = {
        "a drip": lambda: Response(drip(b" "), 200, HTML),
        "chunks": lambda: Response(drip(b"1\r\n \r\n"), 200, HTML | {"Transfer-Encoding": "chunked"}),
        "gzip of nothing": lambda: Response(drip(nothing, _GZIP_HEADER), 200, HTML | {"Content-Encoding": "gzip"}),
    }
    fast = {
        "a flood": lambda: Response(flood(), 200, HTML),
        "a flood after gzip": lambda: Response(flood(member), 200, HTML | {"Content-Encoding": "gzip"}),
        "a flood after x-gzip": lambda: Response(flood(member), 200, HTML | {"Content-Encoding": "x-gzip"}),
    }
    if (name := case.choose(*slow, *fast)) in slow:
        _crawl_with(case, slow[name], _passing_failure_at(case), timeout=2)
    else:
        _crawl_with(case, fast[name], [SPARE, "/robots.txt", "/sitemap.xml"])


def reply_unpacks_to_gigabytes(case):
    encoding = case.choose("gzip", "x-gzip", "deflate", "br", "zstd", "a gzip file")
    if encoding == "a gzip file":
        reply, paths = Response(_bomb("gzip"), 200, {"Content-Type": "application/gzip"}), [SPARE, "/sitemap.xml"]
    else:
        reply = Response(_bomb(encoding.removeprefix("x-")), 200, HTML | {"Content-Encoding": encoding})
        paths = [SPARE, "/robots.txt", "/sitemap.xml"]
    _crawl_with(case, lambda: reply, paths)


def reply_is_incomplete(case):
    whole = page("<p>Half a page</p>" * 500).body
    packed = {"gzip": zlib.compress(whole, wbits=31), "br": brotli.compress(whole), "zstd": zstandard.compress(whole)}
    replies = {name: Response(body[:-9], 200, HTML | {"Content-Encoding": name}) for name, body in packed.items()}
    replies["less than its length"] = Response([whole], 200, HTML | {"Content-Length": "50000"})
    replies["no last chunk"] = Response([b"4\r\nHalf\r\n"], 200, HTML | {"Transfer-Encoding": "chunked"})
    if case.rig.edition:
        replies["no bytes"] = Response(b"", 200, HTML)
    reply = replies[case.choose(*replies)]
    _crawl_with(case, lambda: reply, ["/0.html", "/6.html"] if case.rig.edition else [SPARE])


def _put_up_a_notice(case):
    """On pages that are the same in every edition. Without a good copy, nothing shows that a notice is one."""
    web, numbers = case.rig.web, itertools.count()

    def notice(head=""):
        return page(f"<h1>Onderhoud</h1><p>We zijn zo terug. Code {next(numbers)}a7</p>", "Onderhoud", head)

    replies = {
        "in place": lambda _: notice(),
        "with noindex": lambda _: notice('<meta name="robots" content="noindex">'),
        "behind a redirect": lambda _: moved("/onderhoud", 302),
    }
    if case.rig.edition:
        web.update(dict.fromkeys(("/0.html", "/6.html", "/7.html"), replies[case.choose(*replies)]))
        web["/onderhoud"] = notice()


def pages_answer_a_notice(case):
    _put_up_a_notice(case)
    case.proxy.spring("a notice")
    case.must_publish = True
    case.crawl()


def kill_crawler_among_notices(case):
    _put_up_a_notice(case)
    kills.kill_crawler(case)


def nearly_every_page_fails(case):
    web = case.rig.web
    reply = Response(b"down", case.choose(500, 502))
    web.update({path: reply for path in web if path.endswith(".html")})
    case.proxy.spring("every page but the first")
    assert case.crawl() == "failed"


@functools.cache
def _bomb(encoding):
    """The start of a stream of zeros. A flushed piece stands alone, so repeating it spares packing gigabytes."""
    if encoding == "br":
        packer = brotli.Compressor(quality=1, lgwin=24)
        pieces = [packer.process(_ZEROS) + packer.flush() for _ in range(2)]
    elif encoding == "zstd":
        packer = zstandard.ZstdCompressor().compressobj()
        pieces = [packer.compress(_ZEROS) + packer.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK) for _ in range(2)]
    else:
        packer = zlib.compressobj(wbits=31 if encoding == "gzip" else 15)
        pieces = [packer.compress(_ZEROS) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2)]
    return pieces[0] + pieces[1] * (BOMB_BYTES // len(_ZEROS) - 1)
