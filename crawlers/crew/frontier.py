"""The frontier of a crew. Visits wait in Valkey streams, and each is acknowledged once its record is in the store."""

from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import replace

import msgspec

from crawlers.crew.board import Entry, Notice
from crawlers.crew.member import Member
from crawlers.frontier.visits import Visit
from sites.site import Site

REMEMBERED = 200_000  # offers. One that was forgotten is made again, and the board ignores it


class SharedFrontier:
    """It behaves as crawlers.frontier.waiting.Frontier does."""

    def __init__(self, site: Site, member: Member) -> None:
        self._member, self._in_levels = member, site.max_depth is not None
        self._window = 3 * site.concurrency if site.delay is not None else 8  # what one holds, the others lack
        self._offered: OrderedDict[tuple[str, str], None] = OrderedDict()
        self._under_way: dict[str, Entry] = {}
        self._unstored: dict[str, Notice] = {}
        self._closed = False

    def __len__(self) -> int:
        return self._member.standing.waiting

    @property
    def limit(self) -> str:
        return self._member.standing.limit

    def wants(self, key: str, url: str) -> bool:
        return (key, url) not in self._offered

    def offer(self, visit: Visit, *, first: bool = False) -> None:
        self._offered[visit.key, visit.url] = None
        if len(self._offered) > REMEMBERED:
            self._offered.popitem(last=False)
        lane = visit.depth if self._in_levels else int(not first)
        packed = msgspec.json.encode(replace(visit, tried=[])).decode()
        again = visit.cookies > 0 or bool(visit.revived_from)
        self._member.say("offer", visit.key, visit.url, str(lane), again, packed)

    def finish(self, visit: Visit, *, fruitful: bool, is_page: bool) -> None:
        entry = self._under_way.pop(visit.key)
        self._unstored[visit.key] = ("finish", visit.key, visit.url, entry.lane, entry.id, fruitful, is_page)
        self._member.changed.set()

    def stored(self, keys: Iterable[str]) -> None:
        """The visit's links were offered before this, so they reach the board no later than its acknowledgement."""
        for key in keys:
            self._member.say(*self._unstored.pop(key))

    def forget(self) -> None:
        self._offered.clear()

    def close(self, limit: str = "") -> None:
        """A limit ends the crawl for the whole crew. Otherwise only this worker stops."""
        if limit and not self._closed:
            self._member.say("close", limit)
        self._closed = True
        self._member.ask(0)
        self._member.changed.set()

    async def take(self) -> list[Visit]:
        member = self._member
        while not self._closed:
            entries, member.entries = member.entries, []
            if visits := [visit for entry in entries if (visit := self._begin(entry))]:
                return visits
            if member.error:
                raise member.error
            if member.standing.phase != "crawling":
                break
            member.ask(self._window - len(self._under_way) if len(self._under_way) <= 2 * self._window // 3 else 0)
            member.changed.clear()
            await member.changed.wait()
        member.ask(0)
        return []

    def _begin(self, entry: Entry) -> Visit | None:
        """A worker that stalled may be given back a visit that it is still busy with."""
        visit = _VISITS.decode(entry.visit)
        if visit.key in self._under_way or visit.key in self._unstored:
            self._take_over(visit.key, entry)
            return None
        visit.tried, self._under_way[visit.key] = entry.tried, entry
        return visit

    def _take_over(self, key: str, entry: Entry) -> None:
        if key in self._under_way:
            self._under_way[key] = entry
        else:
            name, key, url, _, _, *result = self._unstored[key]
            self._unstored[key] = (name, key, url, entry.lane, entry.id, *result)


_VISITS = msgspec.json.Decoder(Visit)
