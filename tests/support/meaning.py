"""An installation with search by meaning on, whose pages are written without a crawl. It needs the real model."""

import contextlib

from catalog.index.door import visible_generations
from catalog.meaning import memory
from catalog.meaning.embedding import Embedder
from catalog.meaning.models import files
from catalog.search import search
from catalog.search.model import SearchRequest
from tests.support.installation import Installation
from tests.support.serving import entry, publish

BASE = "https://example.org/"
SERVICES = {
    "bulky": ("Bulky item collection", "We take away sofas, fridges and mattresses. Up to three items cost 30 pounds."),
    "salt": ("Gritting routes", "In frost we salt main roads, hospital approaches and steep hills first."),
    "library": (
        "Library hours",
        "Lending is free. Central Library opens at 9am on weekdays. Toddlers sing on Fridays.",
    ),
    "pests": ("Pest control", "Our officers treat homes for rats, mice and wasps."),
}


def services(**changed):
    """A name that is given None is left out."""
    return [entry(BASE + name, *texts) for name, texts in (SERVICES | changed).items() if texts]


class Town(Installation):
    def __init__(self, folder, engine, **ranking):
        super().__init__(folder, engine)
        self.rank(**ranking)

    def rank(self, **ranking):
        self.tables["ranking"] = ranking
        self.save()

    def publish(self, pages, name="main", roles=None, **keys):
        self.site([BASE], name, **keys)
        return publish(self.engine, name, pages, roles)

    def embedding(self):
        config = self.config
        return Embedder(self.engine, config, config.sites).run(cores=1)

    def embed(self):
        """Each site's last progress."""
        config, done = self.config, dict(self.embedding())
        if judge := files.choose_judge(config.ranking, Embedder(self.engine, config, ()).needs().judge):
            files.download(judge)
        return done

    def search(self, query, roles=None, **request):
        config = self.config
        views = visible_generations(self.engine, config.sites, roles)
        return search(self.engine, config.sites, views, SearchRequest(query=query, **request), config.ranking)

    def names(self, query, **options):
        return [hit.url.removeprefix(BASE) for hit in self.search(query, **options).hits]


@contextlib.contextmanager
def every_core_taken(monkeypatch, calm_seconds):
    """The load counts for `calm_seconds` after it has ended."""
    monkeypatch.setattr(memory, "CALM_SECONDS", calm_seconds)
    monkeypatch.setattr(memory._load_seen, "at", 0)
    with contextlib.ExitStack() as stack:
        while stack.enter_context(memory.spare_core()):
            pass
        yield
