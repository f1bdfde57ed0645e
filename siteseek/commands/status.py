from typing import TYPE_CHECKING, Any

from siteseek.terminal import ConfigOption, JsonOption, SitesArgument, counted, show, show_json, show_table

if TYPE_CHECKING:
    from catalog.history.runs import Run
    from catalog.index.generations import Generation
    from crawlers.jobs.status import SiteStatus

TIME = "%Y-%m-%d %H:%M"


def command(sites: SitesArgument = None, config: ConfigOption = None, json: JsonOption = False) -> None:
    """Show each site's generations and latest runs."""
    from catalog.engine.connect import connect
    from crawlers.jobs.status import site_status
    from sites.config import load_config

    settings = load_config(config)
    names = settings.chosen_sites(sites)
    engine = connect(settings.engine)
    statuses = [site_status(engine, settings, name) for name in names]
    if json:
        show_json([_as_json(status) for status in statuses])
    else:
        for status in statuses:
            _show(status)


def _as_json(status: "SiteStatus") -> dict[str, Any]:
    keys = ("index", "created", "pages", "added", "changed", "removed", "held", "audiences")
    return {
        "site": status.site,
        "pages": status.live.pages if status.live else 0,
        "live": status.live.index if status.live else None,
        "before_decline": next((each.index for each in status.generations if _is_peak(each, status.live)), None),
        "next_crawl": status.next_crawl,
        "presets": crawl.presets if (crawl := _latest_crawl(status)) else [],
        "skipped": crawl.skipped if crawl else [],
        "vectors": status.vectors,
        "generations": [{key: getattr(generation, key) for key in keys} for generation in status.generations],
        "runs": [{"id": run.id, "kind": run.kind, "created": run.created} | run.summary() for run in status.runs],
    }


def _show(status: "SiteStatus") -> None:
    pages = f"{counted(status.live.pages, 'page')} live" if status.live else "no index yet"
    due = f", next crawl at {status.next_crawl.astimezone():{TIME}} if `siteseek up` runs" if status.next_crawl else ""
    show(f"{status.site}: {pages}{due}")
    if status.vectors:
        show(f"{status.site}: {status.vectors}")
    if status.generations:
        show()
        rows = [
            (each.index, _standing(each, status.live), each.pages, each.added, each.changed, each.removed)
            for each in status.generations
        ]
        show_table(("Generation", "State", "Pages", "Added", "Changed", "Removed"), rows)
    if status.runs:
        show()
        runs = [
            (
                f"{run.created.astimezone():{TIME}}",
                run.kind,
                run.state,
                run.fetched,
                run.written,
                run.seconds,
                run.detail,
            )
            for run in status.runs
        ]
        show_table(("Run", "Kind", "State", "Fetched", "Written", "Seconds", "Cause"), runs)
    if crawl := _latest_crawl(status):
        _show_savings(crawl)
    show()


def _latest_crawl(status: "SiteStatus") -> "Run | None":
    return next((run for run in status.runs if run.kind == "crawl" and run.fetched), None)


def _show_savings(crawl: "Run") -> None:
    for preset in crawl.presets:
        show(f"\nThe pages name their software, so the latest crawl applied the {preset} preset.")
    if crawl.skipped:
        show(f"\nThe latest crawl skipped {counted(sum(each.urls for each in crawl.skipped), 'URL')}, of these shapes.")
        show_table(("Shape", "URLs", "Such as"), [(each.shape, each.urls, each.example) for each in crawl.skipped[:10]])


def _standing(generation: "Generation", live: "Generation | None") -> str:
    if live and generation.index == live.index:
        return "live"
    if _is_peak(generation, live):
        return "kept, from before the decline"
    return "held" if generation.held else "kept"


def _is_peak(generation: "Generation", live: "Generation | None") -> bool:
    return bool(live and live.peak and generation.index == live.peak.index)
