"""Link text that a hidden page lent to other pages. Publishing takes it back, and until then they must not show it."""

from collections.abc import Mapping

from catalog.content import unpack
from catalog.engine.client import Engine
from catalog.index.door import View, visible_generations
from catalog.index.generations import generations_of, live_generation
from catalog.index.lease import holder_of
from catalog.index.store import Store
from catalog.index.withheld import Located, locate
from catalog.language import words
from catalog.search.corpus import Corpus
from catalog.search.traces import unknown_words
from sites.site import Site
from sites.urls.identity import Identity


def borrowers_of(engine: Engine, site: Site, view: View, key: str, text: str) -> list[Located]:
    """The pages that the links in this page's own `text` call by a word that no other page has, such as a name."""
    store, identity = Store(engine, view.site), Identity(site)
    record = store.get(key)
    if not record or not record.content:
        return []
    content, own = unpack(record.content), set(text.split("\n"))
    links = [link for link in content.links if link.block >= 0 and content.blocks[link.block].text in own]
    unknown = unknown_words(Corpus(engine, {view.site: view}), {word for link in links for word in _words(link.text)})
    lent = {link.url: link.text for link in links if not unknown.isdisjoint(_words(link.text))}
    keys = set(map(identity.key, lent))
    keys |= {identity.key(each.target) for each in store.get_many(keys).values() if each.target}
    texts = " ".join(lent.values())
    return [
        page
        for page in locate(engine, view, keys, [])
        if page.key not in view.withheld.reasons
        and unknown.intersection(_words(texts), _words(" ".join(page.link_texts)))
    ]


def sites_to_publish_again(engine: Engine, sites: Mapping[str, Site]) -> list[str]:
    """Those that leave out such pages."""
    return [
        name
        for name, view in visible_generations(engine, sites, None).items()
        if "borrower" in view.withheld.reasons.values() and not sites[name].imported
        if may_be_reindexed(engine, name)
    ]


def may_be_reindexed(engine: Engine, name: str) -> bool:
    """Whether that disturbs nothing: it would undo a rollback, for one."""
    return generations_of(engine, name)[:1] == [live_generation(engine, name)] and not holder_of(engine, name)


def _words(text: str) -> list[str]:
    return [word for word in words.parts(text) if word.isalpha() or len(word) > 4]
