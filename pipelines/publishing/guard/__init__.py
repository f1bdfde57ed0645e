"""The guard: a generation that looks like the result of an accident does not go live."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping

import msgspec

from catalog.engine.client import Engine
from catalog.index.building import RECORD, Entry, texts_of
from catalog.index.generations import Generation, Size
from pipelines.publishing.guard.decline import past_week, peak_to_keep, slow_loss
from pipelines.publishing.guard.loss import NO_REST, sudden_loss
from pipelines.publishing.guard.other_text import Texts, other_text
from pipelines.publishing.spool import Spool

# Whether the owner's rules leave a live page out.
Excused = Callable[[str, Entry], bool]


def judged(
    engine: Engine,
    live: Generation | None,
    draft: Generation,
    old: Mapping[str, Entry],
    new: Mapping[str, Entry],
    excused: Excused,
    *,
    force: bool,
    rest: Size = NO_REST,
    new_texts: Texts | None = None,
) -> Generation:
    """The draft, with the cause if it is held, and with what the guard needs to judge the next one.

    `old` and `new` may leave out pages that are the same in both. `rest` is the size of those.
    """
    sent = len(new) + rest.pages
    with contextlib.ExitStack() as stack:
        compared = draft
        if draft.pushes or (live and live.pushes):  # the owner's own records neither count as loss nor hide any
            old, new = (stack.enter_context(Spool(Entry, _crawled(entries))) for entries in (old, new))
            rest -= draft.records if rest.pages else NO_REST
            live, compared = live and _without_records(live), _without_records(draft)
        spared = {key: old[key].characters for key in old if key not in new and excused(key, old[key])}
        if draft.pages != sent:
            held = f"The new index holds {draft.pages:,} pages, but {sent:,} were sent."
        else:
            held = sudden_loss(old, new, spared, rest) if old or new or not draft.pushes else ""
        if live:
            today, size = draft.created.date(), Size(compared.pages, compared.characters)
            expected = Size(live.pages - len(spared), live.characters - sum(spared.values()))
            week = past_week(live, expected, today)
            texts = [functools.partial(texts_of, engine, generation) for generation in (live, draft)]
            held = held or slow_loss(week, expected, size)
            held = held or other_text(old, new, texts[0], new_texts or texts[1], rest)
            peak = peak_to_keep(live, week, expected, size, today)
            # A held one goes live only at the owner's word, so loss is counted anew from it, as from a forced one.
            draft = msgspec.structs.replace(draft, week={} if held or force else week, peak=peak)
    return msgspec.structs.replace(draft, held="" if force else held)


def _crawled(entries: Mapping[str, Entry]) -> Iterator[tuple[str, Entry]]:
    return ((key, entry) for key, entry in entries.items() if entry.type != RECORD)


def _without_records(generation: Generation) -> Generation:
    return msgspec.structs.replace(generation, **msgspec.structs.asdict(generation.crawled))
