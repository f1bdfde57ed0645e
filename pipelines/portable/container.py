"""The file around a catalog's lines.

Format 1 is three Zstandard frames, so `zstd -dc` shows the lines: a skippable frame with the name and the version,
the lines, and a skippable frame with the SHA-256 of all that precedes it.
"""

import hashlib
import io
import struct
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

import zstandard

from sites.errors import SiteseekError

FORMAT = 2
WITHOUT_RIGHTS = 1  # will do unless single pages are restricted, which a release that reads only that would show to all
MAX_FILE_BYTES = 16 * 2**30
MAX_LINE_BYTES = 96 * 2**20
# Text packs about five to one. A file may unpack to the larger of these two.
MAX_RATIO = 100
ALWAYS_ALLOWED_BYTES = 2**30

_SKIPPABLE = 0x184D2A50
_NAME = struct.pack("<II", _SKIPPABLE, 20) + b"siteseek catalog"
_SEAL = struct.pack("<II", _SKIPPABLE, 32)
_HEAD_BYTES, _TAIL_BYTES = len(_NAME) + 4, len(_SEAL) + 32
_LEVEL, _WINDOW_LOG = 12, 25
_CHUNK = 2**20


class BadCatalog(SiteseekError):
    """The file was refused, and nothing changed."""

    def __init__(self, cause: str, step: str = "Export it again.") -> None:
        super().__init__(f"The file {cause}. Nothing was imported. {step}")


def pack(lines: Iterable[bytes], version: int = WITHOUT_RIGHTS) -> Iterator[bytes]:
    """The file, piece by piece."""
    digest = hashlib.sha256()
    for piece in _frames(lines, version):
        digest.update(piece)
        yield piece
    yield _SEAL + digest.digest()


def _frames(lines: Iterable[bytes], version: int) -> Iterator[bytes]:
    yield _NAME + struct.pack("<I", version)
    parameters = zstandard.ZstdCompressionParameters.from_level(_LEVEL, window_log=_WINDOW_LOG, enable_ldm=True)
    compressor = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    for line in lines:
        yield compressor.compress(line + b"\n")
    yield compressor.flush()


class Container:
    """A private copy of a file whose checksum is right. It can be read any number of times, and cannot change."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._limit = file, max(ALWAYS_ALLOWED_BYTES, MAX_RATIO * size)

    def lines(self) -> Iterator[bytes]:
        self._file.seek(0)
        decompressor = zstandard.ZstdDecompressor(max_window_size=2**_WINDOW_LOG)
        reader = io.BufferedReader(decompressor.stream_reader(self._file, closefd=False), _CHUNK)
        unpacked = 0
        try:
            while line := reader.readline(MAX_LINE_BYTES + 1):
                if len(line) > MAX_LINE_BYTES:
                    raise BadCatalog(f"has a page of more than {MAX_LINE_BYTES >> 20} MB", "Deny that page's URL.")
                if (unpacked := unpacked + len(line)) > self._limit:
                    raise BadCatalog(f"unpacks to more than {MAX_RATIO} times its size, as no site does")
                yield line
        except zstandard.ZstdError as error:
            raise BadCatalog(f"cannot be unpacked ({error})") from None


@contextmanager
def received(stream: IO[bytes]) -> Iterator[Container]:
    """Read a stream to its end. It need not be seekable."""
    head = b""
    while len(head) < _HEAD_BYTES and (piece := stream.read(_HEAD_BYTES - len(head))):
        head += piece
    _check_head(head)
    with tempfile.TemporaryFile(prefix="siteseek-") as file:
        digest, size, tail = hashlib.sha256(head), 0, b""
        while piece := stream.read(_CHUNK):
            if (size := size + len(piece)) > MAX_FILE_BYTES:
                raise BadCatalog(f"is larger than the limit of {MAX_FILE_BYTES >> 30} GB", "Split the site.")
            pending = tail + piece
            body, tail = pending[:-_TAIL_BYTES], pending[-_TAIL_BYTES:]
            digest.update(body)
            file.write(body)
        if tail != _SEAL + digest.digest():
            cause = "was altered: its checksum is wrong" if tail.startswith(_SEAL) else "is cut short, or was altered"
            raise BadCatalog(cause, "Copy it again, in binary mode.")
        yield Container(file, size)


def _check_head(head: bytes) -> None:
    if len(head) < _HEAD_BYTES and _NAME.startswith(head[: len(_NAME)]):
        raise BadCatalog("is cut short" if head else "is empty", "Copy it again.")
    if not head.startswith(_NAME):
        raise BadCatalog("is not a Siteseek catalog", "`siteseek export` writes one.")
    if (version := int.from_bytes(head[len(_NAME) :], "little")) > FORMAT:
        raise BadCatalog(f"has format {version}, and this release reads {FORMAT}", "Upgrade Siteseek on this host.")
