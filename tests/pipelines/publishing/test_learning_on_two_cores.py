"""Link texts that another process gathers give the documents and the model that one process would."""

import multiprocessing
import os

import pytest

from catalog.index import building
from pipelines.publishing.inventory import Inventory
from pipelines.publishing.model import link_text_apart
from pipelines.publishing.model.keeping.apart import Apart
from pipelines.publishing.model.keeping.tables import Tables
from pipelines.publishing.model.learning import learn
from pipelines.publishing.model.site_model import page_of
from pipelines.scoping import scope_of
from sites.errors import SiteseekError
from tests.support.edited_site import SITE, EditedSite

pytestmark = pytest.mark.slow


def learned(records, settings, hidden):
    """The documents, the saved model, and how many processes helped."""
    before = set(multiprocessing.active_children())
    with Tables() as tables:
        inventory = Inventory(tables, scope_of(settings))
        inventory.hidden = hidden
        inventory.add(records)
        model, keys = learn("main", inventory)
        helpers = set(multiprocessing.active_children()) - before
        pages = filter(None, (page_of(key, inventory.record(key), model) for key in keys))
        found = list(map(building.document_of, pages)), dict(tables.parts())
    assert helpers.isdisjoint(multiprocessing.active_children())
    return *found, len(helpers)


@pytest.mark.parametrize(("seed", "access"), [(0, {}), (1, {"/p1": ["hr"], "/p2": ["board"]})])
def test_the_documents_and_the_model_are_the_same(seed, access, monkeypatch):
    site, settings = EditedSite(seed), SITE.model_copy(update={"access": access})
    for _ in range(60):
        site.edit()
    hidden = sorted(site.records)[:5]
    documents, model, helpers = learned(site.records.values(), settings, hidden)
    assert helpers == 0 and sum(b'"link_texts"' in document.source for document in documents) > 10
    monkeypatch.setattr(link_text_apart, "MIN_PAGES", 1)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    assert learned(site.records.values(), settings, hidden) == (documents, model, 1)


def shares(numbers, total):
    for number in numbers:
        yield total // number if number >= 0 else os._exit(1)


@pytest.mark.parametrize(("number", "error"), [(0, ZeroDivisionError), (-1, SiteseekError)])
def test_a_step_that_fails_or_is_killed_fails_the_publish(number, error):
    process = Apart(shares)
    try:
        process.give(4)
        process.give(number)
        process.begin(12)
        assert process.take() == 3
        with pytest.raises(error):
            process.take()
    finally:
        process.close()
