"""The date that a page gives itself: when it was last changed, else when it was published.

A page is full of other dates: of comments, of the articles that it lists, of events. No date is better than one of
those, since the sitemap, a feed or the server may still give one.
"""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from catalog.content import Content
from pipelines.extractors.html.dates.cues import Role
from pipelines.extractors.html.dates.declared import declared_dates
from pipelines.extractors.html.dates.marked import marked_dates
from pipelines.extractors.html.dates.written import written_dates


def own_date(
    tree: LexborHTMLParser, meta: dict[str, str], linked_data: list[str], labelled: list[LexborNode], content: Content
) -> str:
    """ISO 8601, or ""."""

    def best_first() -> Iterator[str | None]:
        declared = declared_dates(meta, linked_data)
        yield declared.get(Role.CHANGED)
        marked = marked_dates(tree, labelled, content)
        yield from (marked.get(Role.CHANGED), declared.get(Role.PUBLISHED), marked.get(Role.PUBLISHED))
        written = written_dates(content)
        yield from (written.get(Role.CHANGED), written.get(Role.PUBLISHED))
        if not any('Event"' in script for script in linked_data):
            yield from (marked.get(Role.UNLABELLED), written.get(Role.UNLABELLED))

    return next(filter(None, best_first()), "")
