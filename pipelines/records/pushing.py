"""Check a whole batch of records, and only then store it."""

import itertools
from collections.abc import Iterable, Iterator

import msgspec

from catalog.engine.client import Engine
from catalog.index import pushed
from catalog.index.pushed import Pushed
from catalog.index.store import Store
from pipelines.fields.values import column_key
from pipelines.publishing.guard.loss import is_too_many
from pipelines.publishing.spool import Spool
from pipelines.records.checking import Given, checked
from sites.errors import ConfigError, SiteseekError
from sites.site import Site

MAX_NAMED = 10  # bad records in one message
_AT_ONCE = 1000

_Batch = Spool[tuple[str, Pushed]]  # by URL, each with its place


class BadBatch(ConfigError):
    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join([*problems, "Nothing was changed."]))


class Receipt(msgspec.Struct):
    site: str
    put: int = 0
    deleted: int = 0
    not_found: int = 0  # were to be deleted, and are no records of the site
    unused_fields: list[str] = []  # are kept, and mean nothing until the site declares them
    searchable: bool = False
    detail: str = ""  # why they are not searchable yet


def store_records(
    engine: Engine,
    name: str,
    site: Site,
    given: Iterable[Given],
    *,
    locale: str = "",
    replace: bool = False,
    force: bool = False,
) -> Receipt:
    """Once this returns, they outlive every process. With `replace`, the site's other records are deleted."""
    if site.imported:
        raise BadBatch(f"sites.{name}.imported is true, so its records come from `siteseek import` alone.")
    store, receipt = Store(engine, name), Receipt(name)
    with Spool(tuple[str, Pushed]) as batch:
        receipt.unused_fields = _check_all(given, site, locale, batch)
        with pushed.pushing(store, name) as lease:
            if replace:
                _delete_others(store, batch, force)
            if batch:
                pushed.write(lease, _counted(store, (record for _, record in batch.values()), receipt))
    return receipt


def _check_all(given: Iterable[Given], site: Site, locale: str, batch: _Batch) -> list[str]:
    """Returns the names of the fields that no declaration reads."""
    problems: list[str] = []
    names: set[str] = set()
    for each in given:
        try:
            record = checked(each, site, locale)
            place, earlier = batch.get(record.url, ("", record))
            if earlier != record:
                raise ValueError(f"It differs from {place.lower()}, which has the same URL. Give each its own.")
        except ValueError as error:
            url = each.record.get("url") if isinstance(each.record, dict) else None
            is_named = isinstance(url, str) and url.startswith("http") and url.isprintable()
            problems.append(f"{each.place} ({str(url)[:200]}): {error}" if is_named else f"{each.place}: {error}")
            if len(problems) == MAX_NAMED:
                raise BadBatch(*problems, "The rest were not checked.") from None
        else:
            batch[record.url] = each.place, record
            names.update(each.record.get("fields") or () if record.content and len(names) < 100 else ())
    if problems:
        raise BadBatch(*problems)
    declared = {column_key(field.record or name) for name, field in site.fields.items()}
    return sorted(name[:60] for name in names if column_key(name) not in declared and name.isprintable())


def _delete_others(store: Store, batch: _Batch, force: bool) -> None:
    """An export that broke off must not empty the site."""
    before, lost, example = 0, 0, ""
    for record in pushed.present(store, content=False):
        before += 1
        if record.url not in batch:
            batch[record.url], lost, example = ("", record), lost + 1, example or record.url
    if lost and (lost == before or is_too_many(lost, before)) and not force:
        cause = f"{lost:,} of {before:,} records would be deleted, such as {example}."
        raise SiteseekError(f"{cause} Nothing was changed. If this is intended, add --force.")


def _counted(store: Store, records: Iterator[Pushed], receipt: Receipt) -> Iterator[Pushed]:
    while some := list(itertools.islice(records, _AT_ONCE)):
        states = pushed.states(store, deletions := [record for record in some if not record.content])
        receipt.put += len(some) - len(deletions)
        receipt.deleted += (deleted := sum(states.values()))
        receipt.not_found += len(deletions) - deleted
        yield from some
