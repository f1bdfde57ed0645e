"""Carry restrictions over to a generation that does not know of them: an older one, or one that has stayed live."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from catalog.engine import reads
from catalog.engine.client import Engine
from catalog.index import building, revisions
from catalog.index.building import Document
from catalog.index.generations import Generation
from catalog.index.lease import Lease
from catalog.index.rights.sight import RESTRICTED
from catalog.index.withheld import terms
from sites.audience import OPEN, Audience, both, is_within


def narrow(document: dict[str, Any], audience: Audience) -> bool:
    """Whether that changed it. It is marked, since the page has lent link text as one of its earlier audience."""
    if is_within(before := document.get("audience", OPEN), audience):
        return False
    document |= {"audience": both(before, audience), "narrowed": True}
    return True


def restrictions(engine: Engine, generations: Iterable[Generation]) -> dict[str, Audience]:
    """By the key of each page that one of them restricts, and by its URL: the rules of identity may have changed."""
    found: dict[str, Audience] = {}
    for generation in generations:
        source = ["audience", "url", "copies"]
        for key, page in reads.scan(engine, generation.index, RESTRICTED, source, batch=2000):
            for name in (key, page["url"], *(copy[part] for copy in page.get("copies", ()) for part in ("key", "url"))):
                found[name] = both(found.get(name, OPEN), page["audience"])
    return found


def restriction_of(key: str, url: str, known: Mapping[str, Audience]) -> Audience:
    return both(known.get(key, OPEN), known.get(url, OPEN))


def carry_over(lease: Lease, sources: Iterable[Generation], generation: Generation) -> Generation:
    """Narrow its pages in place to what the sources allow. It needs the sole writer, and may be repeated."""
    engine = lease.engine
    if not (known := restrictions(engine, sources)):
        return generation
    suspects = {"bool": {"should": [*terms("_id", known), *terms("url", known)]}}
    wider = [
        key
        for key, page in reads.scan(engine, generation.index, suspects, ["url", "audience"], batch=2000)
        if not is_within(page.get("audience", OPEN), restriction_of(key, page["url"], known))
    ]

    def documents() -> Iterator[Document]:
        for key, page in reads.scan(engine, generation.index, {"bool": {"should": terms("_id", wider)}}, batch=100):
            page.pop("revision", None)
            narrow(page, restriction_of(key, page["url"], known))
            yield building.seal(key, page)

    # Without a source, the next publish makes every page anew.
    revised = msgspec.structs.replace(
        generation,
        revision=generation.revision + 1,
        deletions=generation.deletions + len(wider),
        source="" if wider else generation.source,
    )
    lease.renew()
    building.add_rights_fields(engine, generation)
    revisions.amend(engine, revised, documents() if wider else ())
    return revised
