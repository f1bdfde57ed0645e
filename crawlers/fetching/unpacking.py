"""Undo a reply's Content-Encoding. aiohttp would, but it takes a gzip, br or zstd stream that stops early for whole."""

import sys
import zlib

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_MEMBERS = 1000  # streams, one after another


class BrokenStream(Exception):
    """The message says how."""


def unpacked(body: bytes, encoding: str, most: int, *, whole: bool) -> bytes:
    """Stops once it has `most` bytes. Unless the stream must be `whole`, it may end anywhere."""
    if not body or encoding not in ("gzip", "x-gzip", "deflate", "zstd", "br"):
        return body
    try:
        result, ended = _from_brotli(body, most) if encoding == "br" else _from_members(body, encoding, most)
    except (zlib.error, zstd.ZstdError, brotli.error):
        raise BrokenStream(f"its {encoding} stream is damaged.") from None
    if whole and not ended and len(result) < most:
        raise BrokenStream(f"its {encoding} stream stops early.")
    return result


def _from_brotli(body: bytes, most: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(body, output_buffer_limit=most), stream.is_finished()


def _from_members(body: bytes, encoding: str, most: int) -> tuple[bytes, bool]:
    # Some servers send deflate without its zlib header, which starts with the method 8.
    bits = 16 + zlib.MAX_WBITS if encoding != "deflate" else zlib.MAX_WBITS if body[0] & 15 == 8 else -zlib.MAX_WBITS
    parts = []
    for _ in range(MAX_MEMBERS):
        stream = zstd.ZstdDecompressor() if encoding == "zstd" else zlib.decompressobj(bits)
        parts.append(stream.decompress(body, most))
        body, most = stream.unused_data, most - len(parts[-1])
        if not (stream.eof and body.strip() and most):
            return b"".join(parts), stream.eof
    raise BrokenStream(f"its {encoding} stream has more than {MAX_MEMBERS:,} parts.")
