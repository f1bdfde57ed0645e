"""Judge the doubtful replies of one sweep together, and write each verdict to the store."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import msgspec

from catalog.content import unpack
from catalog.index.store import Record, Store
from pipelines.doubts.failing import FORCE, failing
from pipelines.doubts.notices import MIN_PAGES, Notices
from pipelines.doubts.reach import unreach
from pipelines.doubts.starts import silent_starts, start_of
from pipelines.doubts.waiting import change_between
from sites.urls.identity import Identity
from sites.urls.scope import Scope

QUOTED = 80  # characters of a notice


@dataclass
class Verdicts:
    believed: int = 0  # pages whose new text stands
    failed: int = 0
    examples: list[Record] = field(default_factory=list)  # the first of those that failed
    silent: set[str] = field(default_factory=set)  # starts whose pages are among them


def settle(store: Store, scope: Scope, sweep: int, since: int | None = None) -> Verdicts:
    """Call it once nothing else writes to the store. If it is cut off, the good copies are still there.

    `since` is the number of the last crawl that finished. Give it only if this sweep went through the whole site.
    """
    store.refresh()
    court = _Court(store, scope, sweep)
    if since:
        court.silent = silent_starts(store.records(sweep), scope)
    if store.write_all(court.verdicts(lambda: store.doubts(sweep))):
        store.refresh()
        if unreach(store, scope, sweep, court.dropped_links) and since:
            court.silent |= silent_starts(store.records(sweep), scope)
    if since and court.silent:
        store.write_all(court.left_behind(since))
    return court.result


def settled(store: Store, scope: Scope, records: list[Record]) -> list[Record]:
    """A few records that are not stored yet, with a verdict in place of each that is in doubt."""
    doubts = [(record, record.doubt) for record in records if record.doubt]
    if not doubts:
        return records
    court = _Court(store, scope, store.sweeps().finished, {record.key: record for record in records})
    return [*(record for record in records if not record.doubt), *court.verdicts(lambda: doubts)]


class _Court:
    def __init__(self, store: Store, scope: Scope, sweep: int, unstored: dict[str, Record] | None = None) -> None:
        self._store, self._scope, self._sweep, self._unstored = store, scope, sweep, unstored or {}
        self._key = Identity(scope.site).key
        self._notices, self._honest = Notices(), store.sweeps().honest
        self._sent_to: defaultdict[str, set[int]] = defaultdict(set)  # the texts that pages had, by their new target
        self._targets: dict[str, Record | None] = {}
        self.result = Verdicts()
        self.silent: set[str] = set()
        self.dropped_links: set[tuple[str, str]] = set()  # followed for the version that lost: from which key to which

    def verdicts(self, doubts: Callable[[], Iterable[tuple[Record, Record]]]) -> Iterator[Record]:
        waiting = 0
        for good, new in doubts():
            self._hear(good, new)
            waiting += 1
        for good, new in doubts() if waiting else ():
            yield self._verdict(good, new)

    def left_behind(self, since: int) -> Iterator[Record]:
        """The pages of silent starts that this sweep did not reach."""
        for record in self._store.records(since, content=True):
            is_page = record.sweep < self._sweep and record.outcome == "indexed" and not self._scope.refusal(record.url)
            if is_page and (cause := self._silence(record)):
                yield self._fail(msgspec.structs.replace(record, sweep=self._sweep, status=0), cause)

    def _hear(self, good: Record, new: Record) -> None:
        if new.outcome == "redirect":
            self._sent_to[new.target.partition("?")[0]].add(hash(good.content))
        elif new.type and (change := change_between(good, new)):
            shown_before = bool(good.notice) and change.repeats(good.notice)
            is_missing = new.outcome == "gone" and start_of(good.url, self._scope) not in self._honest
            self._notices.add(good.key, change, shown_before=shown_before, is_missing=is_missing)

    def _verdict(self, good: Record, new: Record) -> Record:
        cause, words = self._objection(good, new)
        cause = cause or self._silence(good, new)
        stands, falls = (good, new) if cause else (new, good)
        self.dropped_links.update((good.key, key) for key in set(falls.link_keys).difference(stands.link_keys))
        if not cause:
            self.result.believed += new.outcome == "indexed"
            return new
        record = self._fail(good, cause)
        if words:
            record.notice, record.content = " ".join(words), good.content
        return record

    def _objection(self, good: Record, new: Record) -> tuple[str, list[str]]:
        """Why the new reply is a failure, if it is, and the words to know it by next time."""
        if new.outcome == "redirect":
            if self._leads_to_a_notice(good, new):
                return f"It is sent to {new.target}, which looks like a passing notice.", []
        elif new.type and (change := change_between(good, new)) and self._notices.shows_one(good.key, change):
            assert isinstance(new.content, bytes)
            lines = (block.text for block in unpack(new.content).blocks if hash(block.text) in change.added)
            quote = " ".join(lines)[:QUOTED]
            shown = f'a notice in place of its text ("{quote}")' if quote else "none of its text"
            return f"It answers {new.status}, but with {shown}.", sorted(change.words) or ["-"]
        return "", []

    def _leads_to_a_notice(self, good: Record, new: Record) -> bool:
        """The target is in the site, nothing links to it, and it fails or says little."""
        if len(self._sent_to[new.target.partition("?")[0]]) < MIN_PAGES and not good.failing_since:
            return False
        if (key := self._key(new.target)) not in self._targets:
            linked = any(each.outcome != "redirect" and each.key != key for each in self._linking_to(key))
            self._targets[key] = None if linked else self._unstored.get(key) or self._store.get(key)
        if not (target := self._targets[key]) or target.sweep < self._sweep or target.asks_login:
            return False
        if target.failure:
            return bool(target.status)
        return target.outcome in ("indexed", "noindex", "gone") and bool(target.type and change_between(good, target))

    def _linking_to(self, key: str) -> list[Record]:
        return self._store.linking_to(key, self._sweep, 100)

    def _silence(self, good: Record, new: Record | None = None) -> str:
        start = start_of(good.url, self._scope) if self.silent else ""
        if start not in self.silent or (new and new.outcome != "gone"):
            return ""
        self.result.silent.add(start)
        return f"Its start, {start}, suddenly yields nothing. Is it mounted, and served?"

    def _fail(self, good: Record, cause: str) -> Record:
        plain = msgspec.structs.replace(good, doubted=False, doubt=None)
        record = failing(plain, f"{cause} {FORCE}", self._scope.site)
        self.result.failed += 1
        if len(self.result.examples) < 30:
            self.result.examples.append(msgspec.structs.replace(record, content=b""))
        return record
