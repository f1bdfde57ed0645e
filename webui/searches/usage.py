"""Count searches and clicks, for the query log and the metrics."""

from urllib.parse import urlsplit

from flask import Flask, current_app, request
from prometheus_client import CollectorRegistry, Counter, Histogram

from catalog.history.query_log import Click, Search, logged_form
from catalog.search.model import WINDOW, BadSearch, SearchRequest
from webui.searches.log_writer import LogWriter
from webui.searches.lookups import Answer, Scope, read_page
from webui.serving.service import Service

BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Usage:
    def __init__(self, service: Service) -> None:
        self.writer = LogWriter(service)
        self.registry = registry = CollectorRegistry()
        self.searches = Counter("siteseek_searches", "Searches, by how they ended.", ["outcome"], registry=registry)
        self.seconds = Histogram("siteseek_search_seconds", "Time per search.", buckets=BUCKETS, registry=registry)
        self.clicks = Counter("siteseek_clicks", "Clicks on results.", registry=registry)
        for outcome in ("found", "failed"):
            self.searches.labels(outcome)


def install(app: Flask, service: Service) -> None:
    app.extensions["siteseek.usage"] = Usage(service)


def usage_of(app: Flask) -> Usage:
    usage: Usage = app.extensions["siteseek.usage"]
    return usage


def count_search(scope: Scope, asked: SearchRequest, answer: Answer, source: str) -> None:
    """A further page, a filter or another order is part of the search before it, and gets no entry in the log."""
    if not asked.query or not answer.ready:
        return
    usage, results = usage_of(current_app), answer.results
    found = bool(results.total) and (results.mode in ("all", "corrected") or results.answer is not None)
    usage.searches.labels("found" if found else "failed").inc()
    usage.seconds.observe(results.seconds)
    is_new = asked.page == 1 and not asked.chosen and asked.sort == "relevance"
    if is_new and _is_logged(scope) and (query := logged_form(asked.query)):
        entry = Search(
            query=query,
            profile=scope.profile_name,
            sites=scope.sites,
            source=source,
            found=found,
            total=results.total,
            mode=results.mode,
            milliseconds=round(results.seconds * 1000),
        )
        usage.writer.add(entry)


def count_click(scope: Scope) -> None:
    """Anyone can report a click, so it counts only if the URL is a page that this visitor could have been shown."""
    query, url = logged_form(request.args.get("q", "")), request.args.get("url", "")
    rank = request.args.get("rank", 0, int)
    if not query or not url or not 1 <= rank <= WINDOW:
        raise BadSearch(f"A click needs q, url and a rank from 1 to {WINDOW}.")
    if _is_logged(scope) and (page := read_page(scope, url)):
        usage = usage_of(current_app)
        usage.clicks.inc()
        usage.writer.add(Click(query=query, profile=scope.profile_name, sites=scope.sites, url=page.url, rank=rank))


def _is_logged(scope: Scope) -> bool:
    return scope.config.insight.query_log and request.method != "HEAD" and not _is_preview()


def _is_preview() -> bool:
    """The owner, trying the widget in the admin pages."""
    try:
        return urlsplit(request.referrer or "").path.startswith(f"{request.script_root}/admin/profiles/")
    except ValueError:
        return False
