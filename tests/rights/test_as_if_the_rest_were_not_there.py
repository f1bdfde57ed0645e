"""Over random sites, roles and queries, a visitor gets what a site would give that holds only what they may see."""

import random

import msgspec
import pytest

from catalog.index import building
from catalog.index.door import visible_generations
from catalog.index.rights import sight
from catalog.search import page_text, search, suggest
from catalog.search.model import SearchRequest
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.learning import learn
from pipelines.publishing.model.site_model import page_of
from pipelines.scoping import scope_of
from sites.audience import includes
from sites.site import Site
from tests.rights.sites_with_rights import ROLES, SITE, EditedIntranet, may_see, publish_site, without_canonical
from tests.support.edited_site import BASE

pytestmark = pytest.mark.slow

# These order pages, or fold translations among those that are shown. None holds another page's text.
UNSEEN = ("hash", "listing_names", "version_of", "edition", "work")


def edited(seed, edits=40):
    site = EditedIntranet(seed)
    for _ in range(edits):
        site.edit()
    return site, list(map(without_canonical, site.records.values()))


def documents(records, roles):
    with Tables() as tables:
        inventory = Inventory(tables, scope_of(SITE))
        inventory.add(records)
        model, keys = learn("main", inventory)
        pages = [page for key in keys if (page := page_of(key, inventory.record(key), model))]
    shown = (msgspec.json.decode(building.document_of(page).source) for page in pages if includes(page.audience, roles))
    return {each["url"]: {name: each[name] for name in each if name not in UNSEEN} for each in shown}


@pytest.mark.parametrize("seed", range(12))
def test_no_document_owes_anything_to_a_page_that_its_visitor_may_not_see(seed):
    _, records = edited(seed)
    for roles in ((), random.Random(seed).sample(ROLES, 1 + seed % 2)):
        theirs = [record for record in records if may_see(record, roles)]
        assert 10 < len(theirs) < len(records)
        assert documents(records, roles) == documents(theirs, roles), roles


def queries(dice, words, count):
    def slip(word):
        at = dice.randrange(1, len(word))
        return word[:at] + dice.choice(["", "z", word[at] * 2]) + word[at + 1 :]

    forms = ["{0}", "{0}", "{0} {1}", "{0} OR {1}", "{2} -{0}", '"{2} {0}"', "{3}", "{3}", "{3} {2}", "{3}~", "{4}*"]
    for _ in range(count):
        word, other, common = *dice.sample(words, 2), dice.choice(words[::20])
        yield dice.choice(forms).format(word, other, common, slip(word), word[: dice.randint(3, 6)])


def replies(engine, name, site, roles, asked, urls):
    """Scores rest on the mean length of all pages, so the order is left out."""
    sites, found = {name: site}, {}
    views = visible_generations(engine, sites, roles)
    for query in asked:
        results = search(engine, sites, views, SearchRequest(query=query, size=50))
        hits = {hit.url: (hit.title, hit.snippet, hit.link, hit.pinned) for hit in results.hits}
        facets = {facet: values for facet, values in results.facets.items() if facet != "site"}
        offered = [suggest(engine, sites, views, text) for text in (query[:4], query[:6], query[:-2])]
        found[query] = results.total, results.mode, results.suggestion, hits, facets, offered
    return found | {url: (page := page_text(engine, views, url)) and page.text for url in urls}


@pytest.mark.parametrize("seed", range(3))
def test_a_visitor_gets_the_same_pages_counts_and_suggestions(engine, seed, monkeypatch):
    monkeypatch.setattr(sight, "LARGE_PART", 4)
    (source, records), dice = edited(100 + seed), random.Random(seed)
    urls = [record.url for record in dice.sample(records, 6)]
    settings = {"pins": {source.vocabulary[0]: urls}}
    site = SITE.model_copy(update=settings)
    publish_site(engine, "whole", site, records)
    for number, roles in enumerate([(), dice.sample(ROLES, 1 + seed % 2)]):
        theirs = site if roles else Site(start=[BASE + "/"], **settings)  # a stranger's has no rights at all
        publish_site(engine, f"part{number}", theirs, [record for record in records if may_see(record, roles)])
        asked = [source.vocabulary[0], *queries(dice, source.vocabulary, 25)]
        everything = replies(engine, "whole", site, None, asked[:8], urls)  # and it fills the caches
        found = replies(engine, "whole", site, roles, asked, urls)
        assert found == replies(engine, f"part{number}", theirs, roles, asked, urls), roles
        assert any(found[query] != everything[query] for query in everything)
