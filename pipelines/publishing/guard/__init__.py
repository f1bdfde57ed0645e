"""The guard: a generation that looks like the result of an accident does not go live."""

import functools
from collections.abc import Callable, Mapping

import msgspec

from catalog.engine.client import Engine
from catalog.index.building import Entry, texts_of
from catalog.index.generations import Generation, Size
from pipelines.publishing.guard.decline import past_week, peak_to_keep, slow_loss
from pipelines.publishing.guard.loss import NO_REST, sudden_loss
from pipelines.publishing.guard.other_text import Texts, other_text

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
    spared = {key: old[key].characters for key in old if key not in new and excused(key, old[key])}
    if draft.pages != len(new) + rest.pages:
        held = f"The new index holds {draft.pages:,} pages, but {len(new) + rest.pages:,} were sent."
    else:
        held = sudden_loss(old, new, spared, rest)
    if live:
        today, size = draft.created.date(), Size(draft.pages, draft.characters)
        expected = Size(live.pages - len(spared), live.characters - sum(spared.values()))
        week = past_week(live, expected, today)
        texts = [functools.partial(texts_of, engine, generation) for generation in (live, draft)]
        held = held or slow_loss(week, expected, size) or other_text(old, new, texts[0], new_texts or texts[1], rest)
        peak = peak_to_keep(live, week, expected, size, today)
        # A held generation goes live only at the owner's word, so loss is counted anew from it, as from a forced one.
        draft = msgspec.structs.replace(draft, week={} if held or force else week, peak=peak)
    return msgspec.structs.replace(draft, held="" if force else held)
