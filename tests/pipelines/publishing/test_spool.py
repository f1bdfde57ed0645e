"""The mapping that publishing keeps on disk."""

import random
import tracemalloc

import pytest

from pipelines.publishing.spool import Spool


def test_it_behaves_as_a_dictionary_does():
    chance, expected = random.Random(1), {}
    with Spool(bytes) as spool:
        assert not spool
        for _ in range(500):
            key = chance.choice(["", "1", "01", "1.0", "é", "'; --", "a", "A", str(chance.randrange(50))])
            spool[key] = expected[key] = chance.randbytes(chance.randrange(3))
        assert list(spool.items()) == list(expected.items()) and len(spool) == len(expected)
        assert "absent" not in spool
        with pytest.raises(KeyError):
            spool["absent"]


def test_it_keeps_no_object_for_an_entry():
    tracemalloc.start()
    try:
        with Spool(int, ((str(number), number) for number in range(20_000))) as spool:
            assert sum(spool.values()) == sum(range(20_000))
            assert tracemalloc.get_traced_memory()[1] < 200_000
    finally:
        tracemalloc.stop()
