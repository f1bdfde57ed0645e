"""Publish a portable catalog, through the same lease, guard and swap as a crawl."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec
from pydantic import ValidationError

from catalog.history.runs import Run
from catalog.index import pushed
from catalog.index.generations import generations_of, live_generation
from catalog.index.lease import Lease
from catalog.index.portable import checked_key, document_from
from catalog.index.rights.carrying import restriction_of, restrictions
from catalog.index.store import Store
from pipelines.portable.container import BadCatalog, Container, received
from pipelines.portable.manifest import CARRIED_SETTINGS, Manifest, joined
from pipelines.publishing.pushed import catch_up
from pipelines.publishing.release import release
from sites.audience import Audience, both
from sites.config import MAX_BYTES, Config, load_config
from sites.editing import edit_config
from sites.editing.toml import Changes
from sites.site import Site
from sites.urls.access import Access


class Verified(NamedTuple):
    manifest: Manifest
    container: Container


@contextmanager
def verified(stream: IO[bytes]) -> Iterator[Verified]:
    """Read the whole file and check every page, or raise BadCatalog. It changes nothing."""
    with received(stream) as container:
        lines = container.lines()
        manifest = _manifest(next(lines, b""))
        keys: set[str] = set()
        for number, line in enumerate(lines, 1):
            try:
                keys.add(checked_key(line))
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                raise BadCatalog(f"has a faulty page, number {number:,} ({str(error)[:200]})") from None
            if len(keys) != number or number > manifest.pages:
                raise BadCatalog(f"has a page twice, or more than the {manifest.pages:,} that it announces")
        if len(keys) < manifest.pages:
            raise BadCatalog(f"has {len(keys):,} of the {manifest.pages:,} pages that it announces")
        yield Verified(manifest, container)


def publish_catalog(lease: Lease, run: Run, catalog: Verified, site: Site) -> None:
    """A catalog that is no newer than the live pages is a step back, and what has been restricted since stays so."""
    manifest, access = catalog.manifest, Access(site.access, site.default_documents)
    made = manifest.created if manifest.created.tzinfo else manifest.created.replace(tzinfo=UTC)
    kept = (each for each in generations_of(lease.engine, run.site) if each.complete)
    known = restrictions(lease.engine, (each for each in kept if (each.published or each.created) >= made))

    def further(key: str, url: str) -> Audience:
        return both(access.audience(url), restriction_of(key, url, known))

    documents = (document_from(line, run.site, further) for line in islice(catalog.container.lines(), 1, None))
    audiences = joined(manifest.audiences, site.audience)
    release(lease, run, documents, audiences, expected=manifest.pages, site=site, published=made)
    if (
        run.succeeded
        and pushed.latest(Store(lease.engine, run.site))
        and (live := live_generation(lease.engine, run.site))
    ):
        catch_up(lease, site, live)


def _manifest(line: bytes) -> Manifest:
    if len(line) > MAX_BYTES:
        raise BadCatalog(f"has more than {MAX_BYTES >> 20} MB of settings")
    try:
        manifest = msgspec.json.decode(line, type=Manifest)
        Config.model_validate({"sites": {manifest.site: _table(manifest)}})
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadCatalog(f"does not describe its site ({str(error)[:200]})") from None
    except ValidationError as error:
        raise BadCatalog(f"has a faulty name or setting ({error.errors()[0]['msg'][:200]})") from None
    return manifest


def _table(manifest: Manifest) -> dict[str, Any]:
    """It has no roles: each generation enforces its own, so a later catalog can bring others."""
    settings = {key: value for key, value in manifest.settings.items() if key in CARRIED_SETTINGS}
    return {"imported": True, "schedule": "never"} | settings


def settings_of(manifest: Manifest) -> dict[str, Any]:
    """The table that a new site is given in the configuration file."""
    return Site.model_validate(_table(manifest)).model_dump(mode="json", exclude_defaults=True, exclude_none=True)


def configured(path: Path, name: str, manifest: Manifest) -> tuple[Site, bool]:
    """The site's settings on this host, and whether they were just added. Those that are there are left alone."""
    if path.exists() and (site := load_config(path).sites.get(name)):
        return site, False
    new: Changes = {("sites", name): settings_of(manifest)}
    return edit_config(path, lambda file: {} if name in file.get("sites", {}) else new).sites[name], True
