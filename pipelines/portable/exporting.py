"""Write a site's live generation as a portable catalog."""

import os
import secrets
from collections.abc import Iterator
from pathlib import Path

import msgspec

from catalog.engine.client import Engine
from catalog.index.generations import live_generation
from catalog.index.portable import carried_pages
from pipelines.portable.container import pack
from pipelines.portable.manifest import CARRIED_SETTINGS, Manifest, joined
from sites.errors import SiteseekError
from sites.site import Site


class Export:
    """Needs no lease: a generation never changes, and if it is deleted meanwhile the export fails."""

    def __init__(self, engine: Engine, name: str, site: Site) -> None:
        live = live_generation(engine, name)
        if live is None or not live.pages:
            raise SiteseekError(f"{name} has no pages to export. `siteseek crawl {name}` indexes it.")
        self._engine, self._generation = engine, live
        self.manifest = Manifest(
            site=name,
            created=live.created,
            pages=live.pages,
            audiences=joined(live.audiences, site.audience),  # roles that were set after the crawl count too
            settings=site.model_dump(mode="json", include=set(CARRIED_SETTINGS), exclude_defaults=True),
        )

    def pieces(self) -> Iterator[bytes]:
        """The file as a stream. The checksum comes last, so a stream that fails is never a valid file."""
        return pack(self._lines())

    def save(self, path: Path) -> int:
        """Returns the size. A file that is there already is replaced only by a whole catalog."""
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            raise SiteseekError(f"{path} is not a file. Name a file, such as {self.manifest.site}.catalog.")
        draft = target.with_name(f".siteseek-{secrets.token_hex(4)}.part")
        try:
            draft.touch(0o600 if self.manifest.audiences else 0o666, exist_ok=False)
            try:
                with draft.open("wb") as file:
                    file.writelines(self.pieces())
                    file.flush()
                    os.fsync(file.fileno())
                return draft.replace(target).stat().st_size
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            raise SiteseekError(f"{path} cannot be written: {error.strerror}. Check its folder.") from None

    def _lines(self) -> Iterator[bytes]:
        yield msgspec.json.encode(self.manifest)
        count = 0
        for line in carried_pages(self._engine, self._generation):
            count += 1
            yield line
        if count != self.manifest.pages:
            found = f"{self._generation.index} holds {count:,} pages, not the {self.manifest.pages:,} that it was given"
            raise SiteseekError(f"{found}. `siteseek reindex {self.manifest.site}` rebuilds it.")
