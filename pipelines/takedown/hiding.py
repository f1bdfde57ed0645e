"""Hide pages, and allow them again. Neither needs a site's lease."""

from collections.abc import Container, Sequence
from datetime import UTC, datetime

import msgspec

from catalog.engine.client import Engine
from catalog.index import hidden
from catalog.index.building import find_page
from catalog.index.door import visible_generations
from catalog.index.generations import Generation, live_generations
from catalog.index.hidden import Hidden
from catalog.index.store import Store
from catalog.index.swap import refilter
from catalog.index.withheld import Located, is_home, locate, locate_in_any_case
from catalog.search.corpus import Corpus
from catalog.search.traces import pages_repeating
from pipelines.explain.records import fate_of
from pipelines.explain.redirects import follow
from pipelines.explain.why import as_url, may_hold, why
from pipelines.takedown.link_text import borrowers_of
from sites.config import Config
from sites.errors import ConfigError
from sites.site import Site
from sites.urls.identity import Identity
from sites.urls.routes import pages_behind, without_anchor
from sites.urls.scope import place_of


class Hiding(msgspec.Struct, kw_only=True):
    url: str
    site: str | None = None  # None if no site has such a page, or could have one
    outcome: str = "hidden"
    pages: list[str] = []  # the URLs under which results showed it
    copies: list[str] = []  # those that were folded into it, and are hidden with it
    repeated_in: list[str] = []  # other pages, still shown, that have some of its text
    lent_to: list[str] = []  # pages with link text from it. They are left out until their site is published again

    @property
    def summary(self) -> str:
        if self.pages:
            return f"It is out of the search of {self.site}."
        where = "No page in the index has this URL" if self.site else "No site starts on that host or in that folder"
        return f"{where}, so check its spelling. It will be left out if a crawl or an import brings it."


class Unhiding(msgspec.Struct, kw_only=True):
    url: str
    site: str | None
    outcome: str  # as `why` has it now
    detail: str
    was_hidden: bool

    @property
    def summary(self) -> str:
        return f"It {'is no longer' if self.was_hidden else 'was not'} hidden. {self.detail}"


def hide(engine: Engine, config: Config, given: Sequence[str]) -> list[Hiding]:
    """The pages go first. What is left of them elsewhere is looked for after that."""
    urls, live = _checked(engine, given, config), live_generations(engine)
    found = {url: _pages_at(engine, config, live, url) for url in urls}
    entries = {url: _entry(url, [page for _, page in found[url]]) for url in urls}
    hidden.change(engine, lambda listed: _merged(listed, entries))
    refilter(engine, config.sites)

    results = []
    views = visible_generations(engine, config.sites, None)
    for url in urls:
        holders = [name for name, _ in found[url]] or [
            name for name, site in config.sites.items() if may_hold(site, url)
        ]
        results.append(result := Hiding(url=url, site=next(iter(holders), None)))
        for name, page in found[url]:
            result.pages.append(page.url)
            result.copies += [copy.url for copy in page.copies]
            if name in views and (published := find_page(engine, views[name], page.key)):
                result.repeated_in += pages_repeating(Corpus(engine, views), published.text)
                borrowers = borrowers_of(engine, config.sites[name], views[name], page.key, published.text)
                result.lent_to += [each.url for each in borrowers]
                entries[url].borrowers += [each.key for each in borrowers]
        result.pages, result.repeated_in = list(dict.fromkeys(result.pages)), list(dict.fromkeys(result.repeated_in))
    if lending := {url: entry for url, entry in entries.items() if entry.borrowers}:
        hidden.change(engine, lambda listed: _merged(listed, lending))
        refilter(engine, config.sites)
    return results


def unhide(engine: Engine, config: Config, given: Sequence[str]) -> list[Unhiding]:
    """Any URL of a hidden page will do."""
    live, sites = live_generations(engine), [None, *config.sites.values()]
    rules = list({repr(site and hidden.identity_rules(site)): site for site in sites}.values())
    listed = [
        (entry.url, {key for site in rules for key in entry.keys_under(site)}) for entry in hidden.read(engine).entries
    ]
    freed: dict[str, set[str]] = {}
    for url in _checked(engine, given, config, known={url for url, _ in listed}):
        named = _entry(url, [page for _, page in _pages_at(engine, config, live, url)])
        keys = {key for site in rules for key in named.keys_under(site)}
        freed[url] = {each for each, its_keys in listed if each == url or not keys.isdisjoint(its_keys)}
    gone = {each for urls in freed.values() for each in urls}
    hidden.change(engine, lambda entries: [entry for entry in entries if entry.url not in gone])
    refilter(engine, config.sites)
    answers = [why(engine, config, url) for url in freed]
    return [
        Unhiding(url=url, site=now.site, outcome=now.outcome, detail=now.detail, was_hidden=bool(freed[url]))
        for url, now in zip(freed, answers, strict=True)
    ]


def _checked(engine: Engine, given: Sequence[str], config: Config, known: Container[str] = ()) -> list[str]:
    """A slip must not pass for a page that is now hidden, so one bad URL refuses them all."""
    urls = []
    for text in filter(None, (text.strip().strip("\ufeff<>") for text in given)):
        record = fate_of(engine, config.sites, text) if "#" in text else None
        url = text if text in known else record.url if record else without_anchor(as_url(text, config.sites))
        is_whole = "://" in text and " " not in url and (place_of(url) or url.startswith("file://"))
        if not (is_whole or url in known or any(may_hold(site, url) for site in config.sites.values())):
            step = "Give a whole URL, or the path of a file in a start folder. Nothing was changed."
            raise ConfigError(f'"{text[:200]}" is not the address of a page. {step}')
        urls.append(url)
    if not urls:
        raise ConfigError("Give the URL of at least one page.")
    return list(dict.fromkeys(urls))


def _pages_at(engine: Engine, config: Config, live: dict[str, Generation], url: str) -> list[tuple[str, Located]]:
    """The live pages that the URL stands for, each with its site."""
    spellings = hidden.spellings(url)
    found = []
    for name, site in config.sites.items():
        if name in live:
            pages = locate(engine, live[name], hidden.keys_of([url], site), spellings)
            if not pages and any(may_hold(site, each) for each in spellings):
                pages = _behind_redirect(engine, live[name], site, url)
                pages = pages or locate_in_any_case(engine, live[name], spellings)
            found += [(name, page) for page in pages]
    view = pages_behind(url)[-1]
    return found if found or view == url or not hidden.names_a_page(url) else _pages_at(engine, config, live, view)


def _behind_redirect(engine: Engine, live: Generation, site: Site, url: str) -> list[Located]:
    """Not the home page, which is where many sites send those who ask for a page that was deleted."""
    store, identity = Store(engine, live.site), Identity(site)
    record = store.get(identity.key(url))
    if not record or record.outcome != "redirect":
        return []
    end = follow(record, lambda target: store.get(identity.key(target))).urls[-1]
    return [page for page in locate(engine, live, [identity.key(end)], []) if not is_home(page.url, site)]


def _entry(url: str, pages: list[Located]) -> Hidden:
    urls = {page.key: page.url for page in pages} | {copy.key: copy.url for page in pages for copy in page.copies}
    return Hidden(url=url, since=datetime.now(UTC), also=sorted({*urls.values()} - {url}), keys=sorted(urls))


def _merged(listed: list[Hidden], new: dict[str, Hidden]) -> list[Hidden]:
    """Hiding a URL again adds what has been learnt about it since."""
    merged = {entry.url: entry for entry in listed}
    for url, entry in new.items():
        old = merged.get(url, entry)
        lists = {name: sorted({*getattr(old, name), *getattr(entry, name)}) for name in ("also", "keys", "borrowers")}
        merged[url] = msgspec.structs.replace(old, **lists)
    return list(merged.values())
