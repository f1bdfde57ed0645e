"""Write a site's live generation as a portable catalog, without the pages that the door withholds."""

import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from catalog.engine.client import Engine
from catalog.index.door import view_of, without_hidden
from catalog.index.portable import carried_pages, withheld_pages
from catalog.index.rights.holdings import Holdings
from pipelines.portable.container import FORMAT, WITHOUT_RIGHTS, pack
from pipelines.portable.manifest import CARRIED_SETTINGS, Manifest, joined
from sites.drafts import write_whole
from sites.errors import SiteseekError
from sites.site import Site
from sites.urls.access import Access


class Export:
    """Needs no lease: it reads the pages as they are at one moment, and fails if their generation is deleted."""

    def __init__(self, engine: Engine, name: str, site: Site) -> None:
        live = view_of(engine, name, site)
        if live is None or not (pages := live.pages - withheld_pages(engine, live)):
            raise SiteseekError(f"{name} has no pages to export. `siteseek crawl {name}` indexes it.")
        self._engine, self._generation = engine, live
        self._access = Access(site.access, site.default_documents)
        self.restricted = Holdings(engine, live, site).sight(()).unseen  # pages
        shown = without_hidden(engine, {name: site}, [url for urls in site.pins.values() for url in urls])
        pins = {query: kept for query, urls in site.pins.items() if (kept := [url for url in urls if url in shown])}
        site = site.model_copy(update={"pins": pins})
        self.manifest = Manifest(
            site=name,
            created=live.published or live.created,
            pages=pages,
            audiences=joined(live.audiences, site.audience),  # roles that were set after the crawl count too
            settings=site.model_dump(mode="json", include=set(CARRIED_SETTINGS), exclude_defaults=True),
        )

    def pieces(self) -> Iterator[bytes]:
        """The file as a stream. The checksum comes last, so a stream that fails is never a valid file."""
        return pack(self._lines(), FORMAT if self.restricted else WITHOUT_RIGHTS)

    def save(self, path: Path) -> int:
        """Returns the size. A file that is there already is replaced only by a whole catalog."""
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            raise SiteseekError(f"{path} is not a file. Name a file, such as {self.manifest.site}.catalog.")
        try:
            write_whole(target, self.pieces(), 0o600 if self.manifest.audiences or self.restricted else 0o666)
            return target.stat().st_size
        except OSError as error:
            raise SiteseekError(f"{path} cannot be written: {error.strerror}. Check its folder.") from None

    def _lines(self) -> Iterator[bytes]:
        yield msgspec.json.encode(self.manifest)
        count = 0
        for line in carried_pages(self._engine, self._generation, self._access):
            count += 1
            yield line
        if count != self.manifest.pages:
            found = f"{self._generation.index} holds {count:,} pages, not the {self.manifest.pages:,} that it was given"
            step = f"Try again. If no page was being refreshed, `siteseek reindex {self.manifest.site}` rebuilds it."
            raise SiteseekError(f"{found}. {step}")
