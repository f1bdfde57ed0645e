"""What `siteseek check` tries. It changes nothing."""

import asyncio
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

import msgspec

from catalog.engine.client import EngineDown
from catalog.engine.connect import connect, own_urls
from catalog.engine.health import cluster_problem
from catalog.index.store import Store
from catalog.meaning.embedding import Embedder, Needs
from catalog.meaning.models import files
from sites.config import Config
from sites.errors import SiteseekError
from sites.settings.web import WebSettings
from sites.site import Site
from siteseek.shadows import shadows

Level = Literal["ok", "warning", "failed"]


class Check(msgspec.Struct):
    name: str
    level: Level
    detail: str


class Advice(Exception):
    """Something that the owner should know, and that stops no crawl."""


def run_checks(config: Config, sites: dict[str, Site]) -> Iterator[Check]:
    if found := shadows():
        yield Check("installation", "failed", found)
    yield Check("configuration", "ok", f"{config.path} is valid.")
    yield (engine := _attempt("engine", lambda: _engine(config)))
    if config.ranking.meaning:
        yield _attempt("model", partial(_models, config, engine.level == "ok"))
    if config.sso.issuer:
        yield _attempt("single sign-on", partial(_single_sign_on, config))
    if config.scrapyd.url:
        yield _attempt("scrapyd", partial(_scrapyd, config, config.scrapyd.url))
    if config.valkey.url:
        yield _attempt("valkey", partial(_valkey, config))
    for url in config.scrapyd.workers:
        yield _attempt(f"worker {url}", partial(_scrapyd, config, url))
    yield from _page_checks(config.web)
    for name, site in sites.items():
        if site.start and not site.imported:
            yield from _site_checks(config, name, site)
            if engine.level == "ok":
                yield from _silent_starts(config, name)


def _page_checks(web: WebSettings) -> Iterator[Check]:
    from webui.visitor.trials import try_feeds, try_templates

    if web.templates:
        yield _attempt("templates", partial(try_templates, web.templates))
    for name, profile in web.profiles.items():
        if profile.logo:
            yield _attempt(f"profile {name}: logo", partial(_logo, profile.logo))
        if profile.news:
            yield _attempt(f"profile {name}: news", partial(try_feeds, profile.news))


def _logo(logo: str) -> str:
    from webui.visitor.trials import OutOfReach, try_logo

    try:
        return try_logo(logo)
    except OutOfReach as error:
        raise Advice(f"{error} See whether the search page shows it.") from None


def _site_checks(config: Config, name: str, site: Site) -> Iterator[Check]:
    from crawlers.fetching.trial import try_start

    if site.login:
        yield _attempt(f"{name}: login", lambda: _login(config, site))
    for start in site.start:
        yield _attempt(f"{name}: {start}", partial(try_start, site, start))
    if site.render != "never":
        yield _attempt(f"{name}: browser", lambda: _browser(site))
    if site.ocr:
        yield _attempt(f"{name}: OCR", _tesseract)


def _silent_starts(config: Config, name: str) -> Iterator[Check]:
    for start in Store(connect(config.engine, start=False), name).sweeps().silent:
        advice = f"{start} yielded nothing, so its pages keep their last good copies. Mend it, or crawl with --force."
        yield Check(f"{name}: latest crawl", "warning", advice)


def _attempt(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, "ok", check())
    except Advice as advice:
        return Check(name, "warning", str(advice))
    except SiteseekError as error:
        return Check(name, "failed", str(error))


def _engine(config: Config) -> str:
    engine = connect(config.engine, start=False)
    try:
        flavour, version = engine.version
    except EngineDown:
        if config.engine.url:
            raise
        raise Advice("The local engine is not running. `siteseek up` and `siteseek crawl` start it.") from None
    if problem := cluster_problem(engine):
        raise SiteseekError(problem)
    return f"{flavour} {version} answers at {engine.url}."


def _models(config: Config, engine_answers: bool) -> str:
    """Which are needed follows from the languages of the live pages."""
    from catalog.meaning.models.judge import Judge
    from catalog.meaning.models.model import Model

    needs = Needs(files.choose(config.ranking), "english", [])
    if engine_answers:
        needs = Embedder(connect(config.engine, start=False), config, config.sites).needs()
    if not (model := needs.model).is_here:
        raise Advice(f"{model.folder} is not here yet, so pages are found by their words. The next crawl downloads it.")
    Model(model)
    if needs.lacking:
        sites = ", ".join(each.site for each in needs.lacking)
        raise Advice(f"Vectors are still to be made for {sites}. `siteseek embed` does it.")
    if judge := files.choose_judge(config.ranking, needs.judge):
        if not judge.is_here:
            raise Advice(f"{judge.folder} is not here yet, so no answers are shown. `siteseek embed` downloads it.")
        Judge(judge, model)
    elif config.ranking.answers:
        raise Advice("No answers are shown. Beside ranking.model_folder, set answer_model_folder, or answers = false.")
    return f"{model.folder} holds the model for search by meaning."


def _single_sign_on(config: Config) -> str:
    from webui.identity.sso.trial import try_provider

    works, detail = try_provider(config)
    if works:
        return detail
    raise Advice(detail)


def _scrapyd(config: Config, url: str) -> str:
    from crawlers.jobs.scrapyd.client import Scrapyd

    Scrapyd.at(url, config.scrapyd).check()
    return f"{url} can take jobs."


def _valkey(config: Config) -> str:
    from crawlers.crew.board import Board

    asyncio.run(Board(config.valkey, config.engine.prefix, "check").check())
    return f"{config.valkey.url} answers, and runs scripts."


def _login(config: Config, site: Site) -> str:
    from crawlers.browser.reach import reach_beside
    from crawlers.fetching.credentials import home_origins
    from crawlers.login import try_login

    engine = connect(config.engine, start=False)
    return " ".join(try_login(site, partial(reach_beside, home_origins(site), engine, own_urls(config))))


def _browser(site: Site) -> str:
    from crawlers.browser import try_browser

    works, detail = try_browser(site)
    if works:
        return detail
    raise SiteseekError(detail) if site.render == "always" else Advice(detail)


def _tesseract() -> str:
    if path := shutil.which("tesseract"):
        return f"Tesseract is {path}."
    raise SiteseekError("ocr is true, but there is no Tesseract. Install the package tesseract-ocr.")
