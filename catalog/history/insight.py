"""What the query log adds up to."""

from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec

from catalog.engine import indices, reads
from catalog.engine.client import Engine, EngineDown
from catalog.history.query_log import log_index

LISTED = 25
CANDIDATES = 2000  # the most frequent queries, among which those without a click are looked for

_CLICKS = {"term": {"kind": "click"}}
_FOUND, _FAILED = {"term": {"found": True}}, {"term": {"found": False}}
_COUNTS = {"found": {"filter": _FOUND}, "failed": {"filter": _FAILED}, "clicks": {"filter": _CLICKS}}


class Counts(msgspec.Struct):
    found: int = 0
    failed: int = 0
    clicks: int = 0

    @property
    def searches(self) -> int:
        return self.found + self.failed


class Insight(msgspec.Struct, kw_only=True):
    totals: Counts = msgspec.field(default_factory=Counts)
    median_milliseconds: float | None = None
    over_time: list[tuple[datetime, Counts]] = []  # hours if the period is one day, else days; in UTC
    top: list[tuple[str, Counts]] = []
    failed: list[tuple[str, Counts]] = []
    unclicked: list[tuple[str, Counts]] = []
    clicked_pages: list[tuple[str, int]] = []


def insight(engine: Engine, days: int, *, profile: str = "", query: str = "") -> Insight:
    """The last `days` days, the present one included; of one profile or one query, if given."""
    now = datetime.now(UTC)
    hour = now.replace(minute=0, second=0, microsecond=0)
    since = hour - timedelta(hours=23) if days == 1 else hour.replace(hour=0) - timedelta(days=days - 1)
    filters: list[dict[str, Any]] = [{"range": {"time": {"gte": since}}}]
    filters += [{"term": {field: value}} for field, value in (("profile", profile), ("query", query)) if value]
    periods = {
        "field": "time",
        "fixed_interval": "1h" if days == 1 else "1d",
        "extended_bounds": {"min": int(since.timestamp() * 1000), "max": int(now.timestamp() * 1000)},
    }
    aggregations = _COUNTS | {
        "speed": {"percentiles": {"field": "milliseconds", "percents": [50], "keyed": False}},
        "periods": {"date_histogram": periods, "aggs": _COUNTS},
        "frequent": _queries(CANDIDATES, _COUNTS),
        "failing": {"filter": _FAILED, "aggs": {"queries": _queries(LISTED, _COUNTS)}},
        "pages": {"terms": {"field": "url", "size": 10}},
    }
    body = {"size": 0, "query": {"bool": {"filter": filters}}, "aggs": aggregations}
    reply = _ask(engine, body)
    return _read(reply["aggregations"]) if reply else Insight()


def _ask(engine: Engine, body: dict[str, Any]) -> Any:
    index = log_index(engine)
    try:
        return reads.search_if_present(engine, index, body)
    except EngineDown as error:
        if error.status != 503:
            raise
    indices.wait_until_open(engine, index, 10)  # the first entry is making the index at this moment
    return reads.search_if_present(engine, index, body)


def _queries(size: int, counts: dict[str, Any]) -> dict[str, Any]:
    return {"terms": {"field": "query", "size": size}, "aggs": counts}


def _read(found: dict[str, Any]) -> Insight:
    frequent = sorted(_by_query(found["frequent"]), key=lambda row: -row[1].searches)
    return Insight(
        totals=_counts(found),
        median_milliseconds=next((each["value"] for each in found["speed"]["values"]), None),
        over_time=[
            (datetime.fromtimestamp(row["key"] / 1000, UTC), _counts(row)) for row in found["periods"]["buckets"]
        ],
        top=[row for row in frequent if row[1].searches][:LISTED],
        failed=_by_query(found["failing"]["queries"]),
        unclicked=[row for row in frequent if row[1].found and not row[1].clicks][:LISTED],
        clicked_pages=[(row["key"], row["doc_count"]) for row in found["pages"]["buckets"]],
    )


def _by_query(terms: dict[str, Any]) -> list[tuple[str, Counts]]:
    return [(row["key"], _counts(row)) for row in terms["buckets"]]


def _counts(bucket: dict[str, Any]) -> Counts:
    return Counts(**{name: bucket[name]["doc_count"] for name in _COUNTS})
