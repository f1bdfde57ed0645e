"""What a page says of itself that keeps it out of the index."""

from catalog.index.store import Record
from pipelines.reading.reply import Reading
from sites.robots import forbidding


def obey_headline(record: Record, reading: Reading | None) -> None:
    if reading and reading.not_found and record.outcome == "indexed":
        record.outcome, record.detail = "gone", f'It answers 200, but its headline is "{reading.not_found}".'


def obey_noindex(record: Record) -> None:
    """An unchanged page may have gained or lost the header."""
    if record.outcome not in ("indexed", "noindex"):
        return
    if value := forbidding("noindex", record.robots):
        record.outcome, record.detail = "noindex", f'Its robots meta tag says "{value}".'
    elif value := forbidding("noindex", record.header_robots):
        record.outcome, record.detail = "noindex", f'Its X-Robots-Tag header says "{value}".'
    elif record.outcome == "noindex":
        record.outcome, record.detail = "indexed", ""
