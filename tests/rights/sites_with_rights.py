"""Sites whose pages have audiences, as records, and their publishing without a crawl."""

import random

import msgspec

from catalog.content import pack, unpack
from catalog.history.runs import create_run
from catalog.index import stamps
from catalog.index.store import Store, Sweeps
from crawlers.jobs.begin_and_end import carry_out
from pipelines.publishing.publish import publish
from sites.site import Site
from tests.support.edited_site import BASE, EditedSite

ROLES = ("hr", "legal", "board")
ACCESS = {"/p1": ["hr"], "/p*2": ["board", "legal"], "/d1/": ["legal"]}
SITE = Site(start=[BASE + "/"], access=ACCESS)


class EditedIntranet(EditedSite):
    """Its pages share a small vocabulary of words that are a slip apart, so that they compete in every list."""

    def __init__(self, seed, pages=40):
        dice = random.Random(seed)
        stems = ["".join(dice.choices("bdgklmnprst", k=2)).join(dice.choices("aeiou", k=2)) for _ in range(12)]
        self.vocabulary = [f"z{stem}{letter}ot" for stem in stems for letter in "bcdfghjklmnpqrstvwxy"]
        super().__init__(seed, pages)

    def _words(self, count):
        rare = self._dice.choices(self.vocabulary, k=min(count, 6))
        return " ".join(rare + self._dice.choices(self.vocabulary[::20], k=count - len(rare))).capitalize()

    def _put(self, path, **fields):
        if "content" in fields and path != "/":
            content, chance = unpack(fields["content"]), self._dice.random()
            roles = self._dice.sample(ROLES, self._dice.randint(1, 2))
            content.roles = [roles] if chance < 0.15 else []
            fields |= {"content": pack(content), "roles": roles if chance > 0.9 else []}
        super()._put(path, **fields)


def may_see(record, roles):
    """Worked out apart from the product."""
    if record.outcome != "indexed":
        return True
    path = record.url.removeprefix(BASE)
    needs = [record.roles, *unpack(record.content).roles]
    needs += [["hr"] * path.startswith("/p1"), ["legal"] * path.startswith("/d1/")]
    needs += [["board", "legal"] * (path.startswith("/p") and "2" in path)]
    return all(set(each) & set(roles) for each in needs if each)


def without_canonical(record):
    """A page that is a view of a restricted one is restricted too, which `may_see` does not know."""
    if record.outcome == "indexed":
        record = msgspec.structs.replace(
            record, content=pack(msgspec.structs.replace(unpack(record.content), canonical=""))
        )
        stamps.stamp(record)
    return record


def publish_site(engine, name, site, records):
    store = Store(engine, name)
    store.ensure()
    store.save_sweeps(Sweeps(latest=1, finished=1))
    store.write_all(records)
    run = create_run(engine, name, site, kind="reindex")
    assert carry_out(engine, run, lambda lease: publish(lease, run, site)).succeeded, run.detail
