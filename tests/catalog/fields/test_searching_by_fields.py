import random

import pytest

from catalog.index.page import Version
from catalog.search.model import BadSearch, FacetValue
from tests.support.searching import Library, names, page

FIELDS = {"brand": {}, "tags": {"facet": False}, "price": {"type": "number"}, "on_sale": {"type": "date"}}


def product(name, **fields):
    return page(name, "A feeder for birds.", fields=fields, currencies={"price": "£"} if "price" in fields else {})


@pytest.fixture(scope="module")
def shop(module_engine):
    pages = [
        product("a", brand=["Acme"], price=9.5, on_sale="2024-03-05T23:30:00-08:00", tags=["seed", "C++"]),
        product("b", brand=["Acme"], price=1200.0, on_sale="2024-12"),
        product("c", brand=["Zenith Ltd"], price=80.0, on_sale="2025", tags=["C", "5*"]),
        product("d", brand=["ACME", "bébé"], price=-1.0),
        product("e"),
    ]
    library = Library(module_engine, shop=pages, blog=[page("https://blog.example/", "Acme makes no feeder.")])
    return lambda query, fields=FIELDS, **request: library.search(
        query, by_site={"shop": {"fields": fields}}, **{"as_typed": True} | request
    )


def found(results):
    return "".join(sorted(name[0] for name in names(results)))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("brand:acme", "abd"),
        ('feeder Brand:"zenith  ltd"', "c"),
        ("brand:zenith", ""),
        ("brand:zen*", "c"),
        ("brand:*ltd OR brand:BEBE", "cd"),
        ("feeder -brand:acme", "ceh"),
        ("feeder -brand:*", "eh"),
        ("tags:c++", "a"),
        ("price:9.50", "a"),
        ("price:9.5..80", "ac"),
        ("price:9.5..<80", "a"),
        ("price:..9", "d"),
        ("price:-1..0", "d"),
        ("price:>80", "b"),
        ("price:£80..£1,200", "bc"),
        ("price:5-100", "ac"),
        ("on_sale:2024-03-05", "a"),
        ("on_sale:2024", "ab"),
        ("on_sale:2024-04..2025", "bc"),
        ("on_sale:..2024-12", "ab"),
        ("on_sale:>2024", "c"),
        ("on_sale:..today price:..100", "ac"),
        ("zenith feeder", "c"),
    ],
)
def test_each_field_is_an_operator_and_a_keyword_is_a_word_too(shop, query, expected):
    results = shop(query)
    assert (found(results), results.readings) == (expected, [])


def test_what_is_no_value_of_a_field_is_searched_as_words(shop):
    assert found(shop("feeder price:birds", as_typed=False)) == "abcdeh"
    assert found(shop("brand:acme", fields={})) == ""


def test_no_fallback_and_no_limit_drops_a_field(shop):
    corrected = shop("feedre brand:bebe", as_typed=False)
    assert (corrected.suggestion, found(corrected)) == ("feeder brand:bebe", "d")
    assert found(shop("feeder tapir price:80", as_typed=False)) == "c"
    assert found(shop("feeder " * 400 + 'brand:"Zenith Ltd"')) == "c"


def test_a_hit_has_the_fields_that_are_declared_now(shop):
    def of(name, **options):
        return next(hit.fields for hit in shop("feeder", **options).hits if hit.url.endswith(name))

    assert of("/b") == {"brand": "Acme", "price": 1200, "on_sale": "2024-12"} and of("/e") == {}
    assert of("/d")["brand"] == ["ACME", "bébé"]
    assert of("/b", fields={"brand": {}, "price": {"type": "date"}}) == {"brand": "Acme"}


def test_facets_count_values_and_leave_their_own_choice_out(shop):
    results = shop("feeder", chosen={"brand": ["acme"], "price": ["0..100", "1200"]})
    assert found(results) == "ab" and "tags" not in results.facets
    assert results.facets["brand"] == [FacetValue("Acme", 2), FacetValue("Zenith Ltd", 1)]
    assert [each.value for each in results.facets["price"]] == ["-1", "9.5", "1200"]
    assert results.facets["on_sale"] == [FacetValue("2024", 2)]
    assert shop("feeder").facets["brand"][0] == FacetValue("Acme", 3)
    assert found(shop("feeder", chosen={"tags": ["5*", "s*"]})) == "c"
    assert [(each.label, each.unit) for each in results.fields[2:]] == [("Price", "£"), ("On sale", "")]


@pytest.mark.parametrize(
    ("sort", "first"), [("price", "dacb"), ("-price", "bcad"), ("-on_sale", "cba"), ("-brand", "cd")]
)
def test_pages_without_a_value_come_last_in_either_order(shop, sort, first):
    assert "".join(names(shop("feeder", sort=sort))).startswith(first)


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"sort": "colour"}, "sort must be relevance or date or brand"),
        ({"chosen": {"colour": ["red"]}}, "the fields are: brand, tags"),
        ({"chosen": {"price": ["cheap"]}}, "price takes a number"),
        ({"chosen": {"on_sale": ["2024-13"]}}, "on_sale takes a date"),
    ],
)
def test_a_wrong_field_or_value_is_named(shop, request_, cause):
    with pytest.raises(BadSearch, match=cause):
        shop("feeder", **request_)


def test_no_query_on_a_field_is_an_error(shop):
    dice, pieces = random.Random(1), [*'019.,<>=*-"\\?£ ', "..", "9999", "0000", "today", "e99", "٣"]
    for _ in range(60):
        terms = (f"{name}:{''.join(dice.choices(pieces, k=dice.randint(1, 5)))}" for name in [*FIELDS, "section"])
        assert shop(" OR ".join(terms)).total <= 6


def test_the_ranges_of_a_number_hold_each_match_once_and_filter_as_they_count(engine):
    dice = random.Random(2)
    draws = {"wide": lambda: round(dice.lognormvariate(3, 2), 2), "years": lambda: dice.randint(1950, 2020)}
    draws["signed"] = lambda: round(dice.uniform(-1, 1), 1)
    pages = [product(str(n), **{name: float(draw()) for name, draw in draws.items()}) for n in range(50)]
    pages += [page(f"de{n}", "feeder", fields=pages[0].fields, version=Version("work", "de")) for n in range(2)]
    library, settings = Library(engine, shop=pages), {"fields": {name: {"type": "number"} for name in draws}}
    for name in draws:
        ranges = library.search("feeder", settings).facets[name]
        assert 4 <= len(ranges) <= 6 and sum(each.count for each in ranges) == 51
        for each in ranges:
            assert library.search("feeder", settings, chosen={name: [each.value]}, size=0).total == each.count
