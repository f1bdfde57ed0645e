"""The pages that the owner has hidden. The list belongs to the installation, so it outlives generations and sites.

Its revision is the name of an alias. A search therefore learns of a change from the reply that names the live
generations, and a swap can be made to fail unless the list is still the one that it read.
"""

import itertools
import secrets
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any

import msgspec

from catalog.engine import indices
from catalog.engine.client import Engine, EngineError
from sites.errors import SiteseekError
from sites.settings.identity import IdentitySettings
from sites.urls.address import parse
from sites.urls.identity import Identity
from sites.urls.routes import route_of

MAX_HIDDEN = 10_000
_MARKED = {"is_write_index": True}  # as a site's alias is. The door asks for this alone, since filters can be long
_IDENTITY_KEYS = tuple(IdentitySettings.model_fields)


class Hidden(msgspec.Struct, kw_only=True, omit_defaults=True):
    url: str  # as the owner gave it
    since: datetime
    also: list[str] = []  # the other URLs of the page when it was hidden: the one that results showed, and its copies
    keys: list[str] = []  # the ids that it had then. An imported site's need not follow from the rules on this host
    borrowers: list[str] = []  # keys of the pages that it lent link text with words that no other page has

    def keys_under(self, site: IdentitySettings | None) -> set[str]:
        return {*self.keys, *keys_of([self.url, *self.also], site)}


class HiddenList:
    def __init__(self, revision: str = "", entries: Iterable[Hidden] = ()) -> None:
        self.revision, self.entries = revision, list(entries)
        self._keys: dict[str, set[str]] = {}

    def keys_under(self, site: IdentitySettings | None) -> set[str]:
        """Worked out once for all the sites that have the same rules."""
        if (rules := repr(site and identity_rules(site))) not in self._keys:
            self._keys[rules] = {key for entry in self.entries for key in entry.keys_under(site)}
        return self._keys[rules]


def identity_rules(site: IdentitySettings) -> list[Any]:
    return [getattr(site, name) for name in _IDENTITY_KEYS]


def spellings(url: str) -> list[str]:
    """With and without https, www and a last slash. Identity keeps these apart, and nobody who hides a page does."""
    address = parse(url)
    if address is None or address.scheme not in ("http", "https") or not names_a_page(url):
        return [url]
    host, path = address.host.removeprefix("www."), address.path.rstrip("/")
    forms = itertools.product(("https", "http"), (host, f"www.{host}"), (path or "/", f"{path}/"))
    others = (address._replace(scheme=scheme, host=host, path=path) for scheme, host, path in forms)
    return list(dict.fromkeys([url, *map(str, others)]))


def keys_of(urls: Iterable[str], site: IdentitySettings | None) -> set[str]:
    identity = Identity(site or IdentitySettings())
    return {identity.key(spelling) for url in urls if names_a_page(url) for spelling in spellings(url)}


def names_a_page(url: str) -> bool:
    """One with an anchor can only be a pushed record's."""
    return "#" not in url or bool(route_of(url))


def index_name(engine: Engine) -> str:
    return f"{engine.prefix}-hidden"


def revision_pattern(engine: Engine) -> str:
    return f"{index_name(engine)}.*"


def revision_in(engine: Engine, aliases: Mapping[str, Any]) -> str:
    """From the engine's reply about the aliases of indices that include `revision_pattern`."""
    names = aliases.get(index_name(engine), {}).get("aliases", {})
    return next((str(name) for name in names if name.startswith(revision_pattern(engine)[:-1])), "")


def current_revision(engine: Engine) -> str:
    return revision_in(engine, engine.request("GET", f"/{revision_pattern(engine)}/_alias", missing_ok=True) or {})


def read(engine: Engine, revision: str | None = None) -> HiddenList:
    """The entries are read after the revision, so they are never older than it."""
    revision = current_revision(engine) if revision is None else revision
    return HiddenList(revision, _stored(engine)[0] if revision else [])


def read_for_aliases(engine: Engine) -> HiddenList:
    """As `read`, and sure to have a revision for `still_at` to hold on to."""
    if not (revision := current_revision(engine)):
        first = revision_pattern(engine).replace("*", "0")
        indices.ensure(engine, index_name(engine), {"mappings": {"dynamic": False}, "aliases": {first: _MARKED}})
        revision = current_revision(engine)
    return read(engine, revision)


def still_at(engine: Engine, revision: str, then: str = "") -> list[dict[str, Any]]:
    """Alias actions that make their whole call fail unless the list has this revision. `then` is the next."""
    index = index_name(engine)
    return [
        {"remove": {"index": index, "alias": revision, "must_exist": True}},
        {"add": {"index": index, "alias": then or revision, **_MARKED}},
    ]


def change(engine: Engine, edit: Callable[[list[Hidden]], list[Hidden]]) -> None:
    """Every search that starts after this returns obeys it. It needs no lease, and `edit` may be called again."""
    read_for_aliases(engine)
    while not _save(engine, edit):
        pass
    while True:
        revision, fresh = current_revision(engine), revision_pattern(engine).replace("*", secrets.token_hex(8))
        try:
            engine.request("POST", "/_aliases", {"actions": still_at(engine, revision, fresh)})
            return
        except EngineError:
            if current_revision(engine) == revision:
                raise


def _save(engine: Engine, edit: Callable[[list[Hidden]], list[Hidden]]) -> bool:
    """False if another change came between the reading and the writing."""
    entries, unchanged = _stored(engine)
    if len(entries := edit(entries)) > MAX_HIDDEN:
        raise SiteseekError(f"Up to {MAX_HIDDEN:,} URLs can be hidden. Keep whole parts of a site out with deny.")
    try:
        engine.request("PUT", _path(engine), {"format": indices.FORMAT, "entries": entries}, params=unchanged)
    except EngineError as error:
        if error.status != 409:
            raise
        return False
    return True


def _stored(engine: Engine) -> tuple[list[Hidden], dict[str, Any]]:
    """The entries, and the parameters that let a write succeed only if they are still the same."""
    try:
        found = engine.request("GET", _path(engine), missing_ok=True)
    except EngineError as error:
        if error.status != 503:
            raise
        indices.wait_until_open(engine, index_name(engine), 10)  # another process has only just created it
        found = engine.request("GET", _path(engine), missing_ok=True)
    if not found:
        return [], {"op_type": "create"}
    indices.check_format(index_name(engine), found["_source"])
    unchanged = {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}
    return msgspec.convert(found["_source"]["entries"], list[Hidden]), unchanged


def _path(engine: Engine) -> str:
    return f"/{index_name(engine)}/_doc/list"
