from catalog.engine import bulk, indices
from catalog.index.documents import to_document
from catalog.search.corpus import Corpus
from tests.support.searching import Library, names, page


def change(library, *actions):
    index = library.generations["main"].index
    bulk.send(library.engine, index, actions)
    indices.refresh(library.engine, index)


def test_a_page_is_fetched_once_and_again_when_it_has_changed(engine, monkeypatch):
    library, fetches, ask = Library(engine, main=[page("a", "The okapi sleeps.")]), [], Corpus.ask
    monkeypatch.setattr(Corpus, "ask", lambda self, body: fetches.append(body.get("_source")) or ask(self, body))
    assert (library.marked("okapi"), library.marked("sleeps")) == (["okapi"], ["sleeps"])
    assert len(list(filter(None, fetches))) == 1
    change(library, bulk.put("a", to_document(page("a", "The okapi wakes.")) | {"site": "main"}))
    assert library.search("okapi").hits[0].snippet == "The <mark>okapi</mark> wakes."


def test_a_page_that_goes_between_ranking_and_fetching_is_left_out(engine, monkeypatch):
    library, ask = Library(engine, main=[page("a", "okapi"), page("b", "okapi")]), Corpus.ask

    def racing(self, body):
        if body.get("_source"):
            change(library, bulk.delete("a"))
        return ask(self, body)

    monkeypatch.setattr(Corpus, "ask", racing)
    assert names(library.search("okapi")) == ["b"]


def test_two_sites_may_have_a_page_with_one_key(engine):
    library = Library(engine, main=[page("a", "okapi here")], other=[page("a", "okapi there")])
    shown = {hit.site: hit.snippet.split()[-1] for hit in library.search("okapi").hits}
    assert shown == {"main": "here", "other": "there"}


def test_a_page_that_changes_between_ranking_and_fetching_is_shown_as_it_is_now(engine, monkeypatch):
    library, ask = Library(engine, main=[page("a", "The okapi sleeps.")]), Corpus.ask

    def racing(self, body):
        if body.get("_source"):
            change(library, bulk.put("a", to_document(page("a", "The okapi wakes.")) | {"site": "main"}))
        return ask(self, body)

    monkeypatch.setattr(Corpus, "ask", racing)
    assert library.search("okapi").hits[0].snippet == "The <mark>okapi</mark> wakes."


def test_pages_whose_urls_are_too_long_to_index_are_told_apart(engine):
    texts = {"a" * 9000: "okapi first", "b" * 9000: "okapi second", "c": "okapi third", "d" * 9000: "giraffe"}
    library = Library(engine, main=[page(name, text) for name, text in texts.items()])
    for _ in range(2):
        shown = {hit.url[-1]: hit.snippet.split()[-1] for hit in library.search("okapi").hits}
        assert shown == {"a": "first", "b": "second", "c": "third"}


def test_two_documents_with_one_url_keep_their_own_text(engine):
    library = Library(engine, main=[page("a", "okapi here")])
    change(library, bulk.put("twin", to_document(page("a", "giraffe there")) | {"site": "main"}))
    assert (library.marked("okapi"), library.marked("giraffe")) == (["okapi"], ["giraffe"])
