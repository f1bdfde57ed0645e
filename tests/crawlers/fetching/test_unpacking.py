import gzip
import random
import zlib

import brotli
import pytest
import zstandard

from crawlers.fetching.unpacking import BrokenStream, unpacked
from tests.support.pages import prose

PACKERS = [
    ("gzip", gzip.compress),
    ("x-gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=4)),
    ("zstd", zstandard.compress),
]


@pytest.mark.parametrize(("encoding", "pack"), PACKERS)
def test_a_stream_is_whole_or_refused_wherever_it_is_cut(encoding, pack):
    for seed in range(5):
        text = prose(seed, 10 * 6**seed).encode()
        packed = pack(text)
        assert unpacked(packed, encoding, 2**20, whole=True) == text
        for cut in (1, len(packed) - 1, *random.Random(seed).sample(range(1, len(packed)), 20)):
            with pytest.raises(BrokenStream, match="stops early"):
                unpacked(packed[:cut], encoding, 2**20, whole=True)
            assert text.startswith(unpacked(packed[:cut], encoding, 2**20, whole=False))


@pytest.mark.parametrize(("encoding", "pack"), PACKERS)
def test_unpacking_stops_near_the_limit(encoding, pack):
    assert 1000 <= len(unpacked(pack(bytes(2**23)), encoding, 1000, whole=True)) < 2**17


@pytest.mark.parametrize(("encoding", "pack"), [PACKERS[0], PACKERS[-1]])
def test_streams_may_follow_one_another(encoding, pack):
    assert unpacked(pack(b"one ") + pack(b"two") + b"\r\n", encoding, 100, whole=True) == b"one two"
    for broken in (pack(b"one ") + pack(b"two")[:-2], b"<p>Not packed at all</p>", pack(b"") * 1001):
        with pytest.raises(BrokenStream):
            unpacked(broken, encoding, 100, whole=True)
