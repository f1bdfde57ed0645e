import sys
from typing import TYPE_CHECKING, Annotated

import typer

from siteseek.terminal import ConfigOption, JsonOption, SitesArgument, printable, show, show_json, show_table

if TYPE_CHECKING:
    from pipelines.explain.report import Report

ROWS_SHOWN = 50
HEADINGS = {
    "broken": "Broken links",
    "redirects": "Redirects",
    "skipped": "Skipped files",
    "endless": "Endless URL spaces",
    "fruitless": "Skipped shapes of URL",
}


def command(
    sites: SitesArgument = None,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV for a spreadsheet.")] = False,
    config: ConfigOption = None,
    json: JsonOption = False,
) -> None:
    """List broken links, redirects, skipped files and shapes, endless URL spaces and frequent keywords."""
    from catalog.engine.connect import connect
    from pipelines.explain.report import report, to_csv
    from sites.config import load_config

    if csv and json:
        raise typer.BadParameter("Choose --csv or --json.")
    settings = load_config(config)
    chosen = settings.chosen_sites(sites)
    engine = connect(settings.engine)
    reports = [report(engine, name, site) for name, site in chosen.items()]
    if json:
        show_json(reports)
    elif csv:
        sys.stdout.buffer.write("\r\n".join(map(printable, to_csv(reports).split("\r\n"))).encode())
    else:
        for each in reports:
            _show(each)


def _show(report: "Report") -> None:
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in report.outcomes.items())
    show(f"{report.site}: {counts or 'not crawled here'}")
    for section, heading in HEADINGS.items():
        if items := getattr(report, section):
            cut = f"; --csv has all {len(items):,}" if len(items) > ROWS_SHOWN else ""
            show(f"\n{heading} ({min(len(items), ROWS_SHOWN)}{cut})")
            rows = [(item.url, item.detail, _sources(item.linked_from, item.links)) for item in items[:ROWS_SHOWN]]
            show_table(("URL", "Cause", "Linked from"), rows)
    if report.keywords:
        show("\nKeywords\n" + ", ".join(f"{word.value} ({word.count:,})" for word in report.keywords))
    show()


def _sources(urls: list[str], count: int) -> str:
    return "".join(urls[:1]) + (f" and {count - 1:,} more" if count > 1 else "")
