"""Reads the files attached to a mail or a PDF as a part of it. One that cannot be read costs only its own text."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote, urljoin

from catalog.content import Content
from pipelines.extractors.base import ExtractionError, Source, TooLarge, Unsupported, unreadable
from pipelines.extractors.blocks import Outline, clean
from pipelines.extractors.dispatch import extract
from sites.private_keys import holds_private_key, is_key_file
from sites.site import Site

MAX_FILES = 1000  # at all depths together
MAX_DEPTH = 10
MAX_NAME = 200
TIME_SHARE = 0.85  # of extract_seconds: what was read is handed over in time
NAMED_PROBLEMS = 3


class Attachment(NamedTuple):
    name: str
    content_type: str
    load: Callable[[], bytes]
    anchor: str = ""


@dataclass(slots=True)
class _Allowance:
    """What is left for one crawled file and all that is nested in it."""

    deadline: float
    size: float
    files: int = MAX_FILES
    depth: int = 0


class _OutOfTime(BaseException):
    """No reader takes this for a fault of its file and tries again."""


_allowance: ContextVar[_Allowance] = ContextVar("allowance")


def add_attachments(files: Iterable[Attachment], url: str, site: Site, outline: Outline, started: float) -> None:
    """Each file's text stands under its name. The outline's note names the files that were not read whole."""
    fresh = _Allowance(started + site.extract_seconds * TIME_SHARE, site.unpacked_megabytes * 2**20)
    token = _allowance.set(left := _allowance.get(fresh))
    problems = []
    try:
        for file in files:
            if outline.full:
                break
            if limit := _spent(left):
                outline.note = f"{outline.note} Some attachments are not read: {limit}".strip()
                break
            left.files -= 1
            name = clean(file.name)[-MAX_NAME:]
            outline.start_part(file.anchor, name)
            outline.add(name)
            if problem := _add(file, url, site, outline, left):
                problems.append(f'Attachment "{name}": {problem}' if name else f"An attachment: {problem}")
    finally:
        _allowance.reset(token)
    if len(problems) > NAMED_PROBLEMS:
        problems[NAMED_PROBLEMS:] = [f"{len(problems) - NAMED_PROBLEMS} more are not read whole."]
    outline.note = " ".join([outline.note, *problems]).strip()[:2000]


def _spent(left: _Allowance) -> str:
    if left.depth >= MAX_DEPTH:
        return f"they are nested more than {MAX_DEPTH} deep."
    if left.files <= 0:
        return f"there are more than {MAX_FILES:,}."
    if left.size < 0:
        return "together they are larger than unpacked_megabytes."
    return "time ran out. Raise extract_seconds to read on." if time.monotonic() >= left.deadline else ""


def _add(file: Attachment, url: str, site: Site, outline: Outline, left: _Allowance) -> str:
    """Returns what the owner should know. A picture, or a type that is turned off, is no news."""
    seconds = max((left.deadline - time.monotonic()) / 2, 0.001)  # the other half is for the files that follow
    try:
        with _time_limit(seconds) if left.depth == 0 else contextlib.nullcontext():
            content = _read(file, url, site.model_copy(update={"extract_seconds": seconds}), left)
    except Unsupported:
        return ""
    except _OutOfTime:
        if left.depth:
            raise
        return "It took too long. Raise extract_seconds to read it."
    except MemoryError:
        return "Its reader asked for more than extract_megabytes."
    except Exception as error:
        return str(error if isinstance(error, ExtractionError) else unreadable(error))
    if holds_private_key("\n".join(block.text for block in content.blocks)):
        return "It holds a private key, and such files are never indexed."
    outline.add(content.title)
    for block in content.blocks:
        if block.kind[0] == "h":
            outline.add_heading(block.text, int(block.kind[1]) + 1)
        else:
            outline.add(block.text, block.kind)
    return content.note


def _read(file: Attachment, url: str, site: Site, left: _Allowance) -> Content:
    if is_key_file(clean(file.name)):
        raise ExtractionError("By its name it is a private key, and such files are never indexed.")
    body = file.load()
    left.size -= len(body)
    if len(body) > site.max_megabytes * 2**20:
        raise TooLarge("It is larger than max_megabytes.")
    if left.size < 0:
        raise TooLarge("With it, the attachments are larger than unpacked_megabytes.")
    # An address of its own, so that a file with no name is not taken for the type of its holder.
    address = urljoin(url, "./" + quote(clean(file.name), safe=""))
    left.depth += 1
    try:
        return extract(Source(address, body, file.content_type), site)
    finally:
        left.depth -= 1


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupts Python code, on the systems that have such a timer. The pool still ends a worker that is stuck."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise _OutOfTime

    handler = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
