import pytest

from catalog.engine import reads
from catalog.search.corpus import MANY_SITES
from tests.support.searching import Library, names, page


@pytest.mark.parametrize("path_limit", [10_000, 0], ids=["named in the path", "named in the body"])
def test_another_spelling_is_found_on_any_of_them_without_filling_the_engines_cache(engine, monkeypatch, path_limit):
    monkeypatch.setattr(reads, "_PATH_LIMIT", path_limit)
    larger = {f"site{n}": [page(f"a{n}", "okapi rules"), page(f"b{n}", "other rules")] for n in range(MANY_SITES)}
    library = Library(engine, **larger, main=[page("nursery", "rules of our day care")])
    stats = f"/{library.generations['main'].index}/_stats/request_cache"

    def misses():
        return engine.request("GET", stats)["_all"]["total"]["request_cache"]["miss_count"]

    assert names(library.search("rules daycare")) == ["nursery"]
    before = misses()
    assert library.search("okapi zebra", as_typed=True).total == 0
    assert misses() == before
