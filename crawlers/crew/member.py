"""This worker's line to the board: one call at a time, so that its notices take effect in the order given."""

import asyncio
import contextlib
import os
import secrets
import socket

import msgspec

from catalog.history.runs import Run
from catalog.index.store import Sweeps
from crawlers.crew.board import Board, BoardError, Call, Entry, Notice, Standing
from crawlers.frontier.facts import Facts
from crawlers.frontier.waiting import MAX_LOOKS, MAX_TRIES, max_visits
from sites.settings.valkey import ValkeySettings
from sites.site import Site

HEARTBEAT_SECONDS, HUNGRY_SECONDS = 0.25, 0.03
NOTICES_AT_ONCE = 2000  # Valkey does nothing else during a call, and a sitemap may hold 500,000 URLs


class Member:
    def __init__(self, prefix: str, run: Run, site: Site, facts: Facts) -> None:
        assert run.crew
        self.settings = ValkeySettings.model_validate_json(run.crew.valkey)
        self.board = Board(self.settings, prefix, run.id)
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.standing = Standing()
        self.entries: list[Entry] = []  # taken, and not yet begun
        self.tallies: list[str] = []
        self.error: BoardError | None = None
        self.changed = asyncio.Event()
        self._id = f"{self.name}:{secrets.token_hex(4)}"
        self._call = Call(
            member=self._id,
            max_pages=site.max_pages,
            max_visits=max_visits(site),
            max_tries=MAX_TRIES,
            max_looks=MAX_LOOKS,
            in_levels=site.max_depth is not None,
        )
        self._notices: list[Notice] = []
        self._want = 0
        self._facts, facts.forward = facts, self._share
        self._one_call, self._hurry = asyncio.Lock(), asyncio.Event()
        self._calling: asyncio.Task[None] | None = None

    @property
    def leads(self) -> bool:
        return self.standing.lead == self._id

    async def found(self, earlier: Sweeps) -> None:
        await self._begin(earlier=msgspec.json.encode(earlier).decode())

    async def join(self) -> Sweeps | None:
        """None if there is nothing left to help with."""
        first = await self._begin()
        return msgspec.json.decode(first.earlier, type=Sweeps) if first.phase == "crawling" else None

    async def _begin(self, earlier: str = "") -> Standing:
        await self._exchange(earlier=earlier)
        if self.error:
            raise self.error
        self._calling = asyncio.create_task(self._keep_calling())
        return self.standing

    def say(self, *notice: object) -> None:
        self._notices.append(notice)
        self._hurry.set()

    def ask(self, visits: int) -> None:
        if visits and not self._want:
            self._hurry.set()
        self._want = visits

    async def flush(self) -> None:
        """Say all that waits, and hear how things stand, with the tallies if this worker leads."""
        await self._exchange(with_tallies=True)
        while self._notices and not self._is_over:
            await self._exchange(with_tallies=True)

    async def leave(self) -> None:
        """Whatever this worker has not finished goes to the others at once. The last lead clears the board."""
        if calling := self._calling:
            self._calling = None
            self._hurry.set()
            await calling
            if self.leads and self.standing.phase == "sealed":
                with contextlib.suppress(BoardError):  # the keys expire
                    await self.board.exchange(msgspec.structs.replace(self._call, clear=True))
            else:
                self.say("leave")
                await self.flush()
        await self.board.close()

    @property
    def _is_over(self) -> bool:
        return bool(self.error) or self.standing.phase == "gone"

    async def _keep_calling(self) -> None:
        while self._calling and not self._is_over:
            self._hurry.clear()
            await self._exchange()
            if not self._notices:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._hurry.wait(), HUNGRY_SECONDS if self._want else HEARTBEAT_SECONDS)

    async def _exchange(self, *, earlier: str = "", with_tallies: bool = False) -> None:
        async with self._one_call:
            if self._is_over:
                return
            call = self._call
            call.notices, self._notices = self._notices[:NOTICES_AT_ONCE], self._notices[NOTICES_AT_ONCE:]
            call.number += 1
            # Asking for visits may find the frontier drained, so it waits until the starts have all been offered.
            call.want = 0 if self._notices else self._want
            call.earlier, call.with_tallies = earlier, with_tallies and self.leads
            try:
                self._hear(await self.board.exchange(call))
            except BoardError as error:
                self.error = error
            self.changed.set()

    def _hear(self, standing: Standing) -> None:
        self.standing, self.tallies = standing, standing.tallies or self.tallies
        self._call.facts_known += len(standing.facts)
        for teller, topic, values in map(msgspec.json.decode, standing.facts):
            if teller != self._id:
                self._facts.receive(topic, values)
        if standing.entries:
            self.entries += standing.entries
            self._want = 0

    def _share(self, topic: str, values: tuple[str, ...]) -> None:
        self.say("fact", msgspec.json.encode((self._id, topic, values)).decode())
