"""Every read of the index on a visitor's behalf: pages, API, feed and assistants all come through here."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from catalog.engine.client import Engine, EngineError
from catalog.history.news import NewsItem, latest_news
from catalog.index.door import View, visible_generations, without_hidden, without_restricted
from catalog.index.generations import admits, live_generations
from catalog.search import fields_of, page_text, suggest
from catalog.search.model import FieldInfo, PageText, Results, SearchRequest, Suggestion
from sites.config import Config
from sites.errors import SiteseekError
from sites.settings.web import DEFAULT_PROFILE, Profile
from webui.serving.service import Service

ATTEMPTS = 4
SUGGESTIONS = 8
PLAIN_PROFILE = Profile()

T = TypeVar("T")
Generations = dict[str, View]


class Unknown(SiteseekError):
    """No such site or profile, or none that this visitor may see. Nothing may tell the two apart."""

    def __init__(self) -> None:
        super().__init__("There is no such site or profile.")


@dataclass(frozen=True)
class Scope:
    """Who is searching, and where."""

    service: Service
    config: Config
    roles: frozenset[str]
    profile_name: str = DEFAULT_PROFILE
    sites: tuple[str, ...] = ()  # narrows the profile

    @property
    def profile(self) -> Profile:
        """Whether it exists, and whether the visitor may see it, is settled by `read`, at one point for both."""
        return self.config.web.profiles.get(self.profile_name, PLAIN_PROFILE)


@dataclass(frozen=True)
class Answer:
    results: Results
    generations: Generations  # those that were searched
    ready: bool  # False while the sites in question await their first crawl
    sign_in: bool = False  # there are sites, and none is for this visitor


def run_search(scope: Scope, request: SearchRequest, *, site_facet: bool = False) -> Answer:
    """Run a visitor's search. With `site_facet`, the scope's sites filter the hits and the others are still counted."""

    def work(engine: Engine, generations: Generations) -> Answer:
        chosen = _narrow(scope, generations)
        searched = generations if site_facet else chosen
        if not chosen:
            return Answer(Results(total=0), searched, False, _all_closed(scope, engine, scope.sites or _covered(scope)))
        if not request.query:
            return Answer(Results(total=0), searched, True)
        asked = request
        if site_facet and scope.sites:
            asked = msgspec.structs.replace(request, chosen=request.chosen | {"site": list(chosen)})
        search = functools.partial(scope.service.searchers.search, engine, scope.config, searched, asked)
        return Answer(scope.service.repeats.answer(scope.config, searched, asked, search), searched, True)

    return read(scope, work)


def run_suggest(scope: Scope, text: str) -> list[Suggestion]:
    def work(engine: Engine, generations: Generations) -> list[Suggestion]:
        chosen = _narrow(scope, generations)
        return suggest(engine, scope.config.sites, chosen, text, SUGGESTIONS) if chosen and text.strip() else []

    return read(scope, work)


def read_page(scope: Scope, url: str) -> PageText | None:
    return read(scope, lambda engine, generations: page_text(engine, _narrow(scope, generations), url))


def read_news(scope: Scope) -> list[NewsItem]:
    """The profile's latest items, less those that lead to a hidden page, or to one that is not for this visitor."""
    engine, count = scope.service.engine(scope.config), scope.profile.news_items
    items = latest_news(engine, scope.profile.news, 2 * count)
    shown = without_hidden(engine, scope.config.sites, [item.url for item in items])
    shown = without_restricted(engine, scope.config.sites, scope.roles, shown)
    return [item for item in items if item.url in shown][:count]


def checked_profile(scope: Scope) -> Profile:
    """The profile, for a reply that runs no search. Raises Unknown as a search would."""
    if scope.sites or scope.profile_name != DEFAULT_PROFILE:
        read(scope, lambda engine, generations: None)
    return scope.profile


def offered_sites(scope: Scope) -> list[str]:
    """The profile's sites that this visitor can search."""
    return read(scope, lambda engine, generations: sorted(generations))


def offered_fields(scope: Scope) -> list[FieldInfo]:
    """The owner's fields on the sites that this visitor can search."""
    if not any(site.fields for site in scope.config.sites.values()):
        return []
    return read(scope, lambda engine, generations: fields_of(engine, scope.config.sites, _narrow(scope, generations)))


def declared_visible(scope: Scope) -> bool:
    """Whether the configuration alone opens the profile to this visitor, for when the engine cannot be asked."""
    sites, listed = scope.config.sites, scope.profile.sites
    return not listed or any(name in sites and admits([sites[name].audience], scope.roles) for name in listed)


def read(scope: Scope, work: Callable[[Engine, Generations], T]) -> T:
    """Call `work` with the profile's generations that the visitor may see, as they are at this moment."""
    engine = scope.service.engine(scope.config)
    for _ in range(ATTEMPTS - 1):
        try:
            return work(engine, _generations(scope, engine))
        except EngineError as error:
            # A publish replaced the generation and deleted it between the two requests.
            if error.kind != "index_not_found_exception":
                raise
    return work(engine, _generations(scope, engine))


def _generations(scope: Scope, engine: Engine) -> Generations:
    visible = visible_generations(engine, scope.config.sites, scope.roles)
    scope.service.narrow_aliases(engine, scope.config, visible)
    listed = scope.profile.sites
    generations = {name: visible[name] for name in listed or visible if name in visible}
    # Beside one that may be searched, a hidden site is passed over, and so is a misspelt one, which must look the same.
    if not _narrow(scope, generations) and _all_closed(scope, engine, scope.sites):
        raise Unknown
    if scope.profile_name != DEFAULT_PROFILE:
        hidden = not generations and _all_closed(scope, engine, listed)
        if hidden or scope.profile_name not in scope.config.web.profiles:
            raise Unknown
    return generations


def _covered(scope: Scope) -> list[str]:
    return scope.profile.sites or list(scope.config.sites)


def _all_closed(scope: Scope, engine: Engine, names: Sequence[str]) -> bool:
    return bool(names) and not any(_is_known(scope, engine, name) for name in names)


def _is_known(scope: Scope, engine: Engine, name: str) -> bool:
    """Whether the visitor may learn that this site exists, though it had no generation for them."""
    site = scope.config.sites.get(name)
    if site is None or name not in (scope.profile.sites or [name]) or not admits([site.audience], scope.roles):
        return False
    live = live_generations(engine).get(name)
    return live is None or admits(live.audiences, scope.roles)


def _narrow(scope: Scope, generations: Generations) -> Generations:
    return {name: generations[name] for name in scope.sites or generations if name in generations}
