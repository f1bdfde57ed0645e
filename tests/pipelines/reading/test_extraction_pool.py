"""A file that hangs or crashes its reader costs that file alone."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from pipelines.extractors.base import ExtractionError, Locked, TooLarge
from pipelines.reading.pool import ExtractionPool
from tests.support import readers
from tests.support.documents import site

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def pool():
    with contextlib.closing(ExtractionPool(2)) as pool:
        pool.start()
        yield pool


def run(pool, *calls, **limits):
    async def all_at_once():
        return await asyncio.gather(*(pool.run(*call, site=site(**limits)) for call in calls), return_exceptions=True)

    return asyncio.run(all_at_once())


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("call", "error", "reason"),
    [
        ((readers.refuse,), Locked, "It needs a password."),
        ((readers.crash,), ExtractionError, "crashed (segmentation fault"),
        ((os._exit, 3), ExtractionError, "crashed (exit status 3)"),
        ((sys.exit,), ExtractionError, "SystemExit"),
        ((int, "x"), ExtractionError, "ValueError"),
        ((open, os.devnull), ExtractionError, "pickle"),
    ],
)
def test_a_failure_gets_its_reason_and_spares_the_calls_around_it(pool, call, error, reason):
    around = [(len, b"x" * size * 1000) for size in range(100)]
    results = run(pool, *around, call, *around)
    failure = results.pop(100)
    assert type(failure) is error and reason in str(failure)
    assert results == [size * 1000 for size in range(100)] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_the_memory_limit_is_that_of_each_call(pool):
    (failure,) = run(pool, (bytearray, 300 << 20), extract_megabytes=256)
    assert isinstance(failure, TooLarge) and "extract_megabytes" in str(failure)
    assert run(pool, *[(eval, "len(bytes(300 << 20))")] * 4) == [300 << 20] * 4


def test_a_hang_ends_with_the_programs_that_it_started(pool, tmp_path):
    failure, length = run(pool, (readers.hang_with_a_child, tmp_path / "pids"), (len, "abc"), extract_seconds=2)
    assert "longer than 2 seconds" in str(failure) and length == 3
    eventually(lambda: all(map(has_ended, (tmp_path / "pids").read_text().split())))


def test_waiting_for_a_worker_is_not_timed(pool):
    assert all(isinstance(pid, int) for pid in run(pool, *[(readers.nap, 0.1)] * 50, extract_seconds=2))


def test_a_worker_that_is_killed_between_calls_costs_nothing(pool):
    for pid in set(run(pool, *[(readers.nap, 0.1)] * 4)):
        os.kill(pid, signal.SIGKILL)
    assert run(pool, *[(len, bytes(100_000))] * 40) == [100_000] * 40


def test_workers_ignore_ctrl_c(pool):
    (pid,) = run(pool, (os.getpid,))
    os.kill(pid, signal.SIGINT)
    assert run(pool, (signal.raise_signal, signal.SIGINT)) == [None]
    assert not has_ended(pid)


def script(tmp_path, code):
    head = "import asyncio, multiprocessing, sys\nfrom pipelines.reading.pool import ExtractionPool\n"
    (path := tmp_path / "parent.py").write_text(f"{head}from tests.support import documents, readers\n{code}")
    env = {**os.environ, "PYTHONPATH": str(ROOT)}
    return subprocess.Popen([sys.executable, path], cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True)


def test_workers_and_their_children_end_with_a_killed_parent(tmp_path):
    code = "asyncio.run(ExtractionPool(1).run(readers.hang_with_a_child, 'pids', site=documents.site()))"
    with script(tmp_path, code) as parent:
        try:
            eventually((tmp_path / "pids").exists)
        finally:
            parent.kill()
    eventually(lambda: all(map(has_ended, (tmp_path / "pids").read_text().split())))


def test_workers_load_no_main_module_print_nothing_and_let_their_process_exit(tmp_path):
    code = """
import colorsys

def work():
    pool = ExtractionPool(1)
    asyncio.run(pool.run(print, "noise" * 10_000, site=documents.site()))
    print([asyncio.run(pool.run(readers.loaded, name, site=documents.site())) for name in ("colorsys", "scrapy")])

if __name__ == "__main__":
    multiprocessing.get_context("spawn").Process(target=work).start()
"""
    parent = script(tmp_path, code)
    try:
        assert parent.communicate(timeout=60)[0] == "[False, False]\n"
    finally:
        parent.kill()
