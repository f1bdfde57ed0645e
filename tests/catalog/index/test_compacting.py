from catalog.engine import bulk, indices
from catalog.index.compacting import compact
from catalog.index.documents import to_document
from tests.support.searching import Library, page


def test_a_generation_in_many_pieces_is_searched_as_one(engine):
    library = Library(engine, main=[page("0", "okapi")])
    generation = library.generations["main"]
    for number in "123":
        bulk.send(engine, generation.index, [bulk.put(number, to_document(page(number, "okapi")) | {"site": "main"})])
        indices.refresh(engine, generation.index)
    indices.block_writes(engine, generation.index)

    def searched_segments():
        listed = engine.request("GET", f"/_cat/segments/{generation.index}", params={"format": "json"})
        return sum(each["searchable"] == "true" and each["prirep"] == "p" for each in listed)

    compact(engine, generation, slack=6)
    assert searched_segments() == 4
    compact(engine, generation, slack=1)
    assert searched_segments() == 1 and library.found("okapi") == set("0123")
