"""Search in the terminal."""

import html
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from sites.errors import ConfigError, SiteseekError
from siteseek.terminal import ConfigOption, JsonOption, printable, say, show, show_json

if TYPE_CHECKING:
    from catalog.search.model import Hit, Results

_MODES = {
    "corrected": "No page has the words as typed. These have: {suggestion}",
    "any": "No page has all the words together. These have some.",
    "meaning": "No page has all the words together. These are close in meaning.",
    "similar": "No page has these words. These have similar ones.",
}
_READINGS = {
    "excluded": "Pages with {words} are left out. To find them: {other}",
    "text": "Searched for {words} as text. To exclude instead: {other}",
}


def command(
    query: Annotated[list[str], typer.Argument(help='What to find. Quote it if it has a -word or a "phrase".')],
    site: Annotated[list[str] | None, typer.Option(help="Search only this site. May be repeated.")] = None,
    role: Annotated[
        list[str] | None, typer.Option(help='Search as a visitor with this role, or with none for "". May be repeated.')
    ] = None,
    page: Annotated[int, typer.Option(min=1, help="Which page of the results to show.")] = 1,
    size: Annotated[int, typer.Option(min=1, max=50, help="Results on a page.")] = 10,
    field: Annotated[
        list[str] | None, typer.Option(help="Only pages with this value, such as brand:Acme. May be repeated.")
    ] = None,
    sort: Annotated[
        str, typer.Option(help="The order: relevance, date, a field's name, or -name for the greatest first.")
    ] = "relevance",
    as_typed: Annotated[bool, typer.Option("--as-typed", help="Try no other spelling and no fewer words.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show what each score is made of.")] = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """Search the published sites, members' pages included."""
    from catalog.engine.connect import connect
    from catalog.index.door import visible_generations
    from catalog.search import search
    from catalog.search.model import BadSearch, SearchRequest, chosen_fields
    from sites.config import load_config

    settings = load_config(config)
    sites = {name: settings.site(name) for name in site} if site else settings.sites
    engine = connect(settings.engine)
    if not visible_generations(engine, sites, None):
        raise SiteseekError(f"Nothing is published for {', '.join(sites) or 'any site'} yet. Run `siteseek crawl`.")
    generations = visible_generations(engine, sites, role or None)
    try:
        request = SearchRequest(
            query=" ".join(query),
            page=page,
            size=size,
            sort=sort.strip().lower(),
            chosen=chosen_fields(field or ()),
            as_typed=as_typed,
            explain=explain,
        )
        results = search(engine, sites, generations, request, settings.ranking)
    except BadSearch as error:
        raise ConfigError(str(error)) from None
    if json:
        return show_json(results)
    _summarise(results, page)
    for rank, hit in enumerate(results.hits, (page - 1) * size + 1):
        _show_hit(rank, hit)
    return None


def _summarise(results: "Results", page: int) -> None:
    from catalog.search.model import WINDOW

    if results.notice:
        say(results.notice)
    if results.mode != "all":
        show(_MODES[results.mode].format(suggestion=results.suggestion))
    elif results.suggestion:
        show(f"Did you mean: {results.suggestion}")
    for reading in results.readings:
        show(_READINGS[reading.kind].format(words=", ".join(reading.words), other=reading.other_query))
    if results.answer:
        show(f"{results.answer.text}\n   {results.answer.link}\n")
    count = f"{results.total:,}{' or more' * (results.total >= WINDOW)} result{'s' * (results.total != 1)}"
    show(f"{count}, so none on page {page}." if results.total and not results.hits else f"{count}.")


def _show_hit(rank: int, hit: "Hit") -> None:
    from catalog.fields.layout import as_text

    show(f"\n{rank}. {hit.title}{' (pinned)' * hit.pinned}\n   {hit.link}")
    bold, plain = ("\x1b[1m", "\x1b[0m") if sys.stdout.isatty() else ("", "")
    if hit.snippet:
        print("  ", html.unescape(printable(hit.snippet).replace("<mark>", bold).replace("</mark>", plain)))
    if hit.fields:
        show("   " + " | ".join(f"{name}: {as_text(value)}" for name, value in hit.fields.items()))
    if hit.explanation is not None:
        show("\n".join(f"     {line}" for line in (f"score {hit.score:.3f}", *hit.explanation)))
