"""A site's scope, given the document types that this installation reads."""

from collections.abc import Iterable

from pipelines.extractors import document_extensions, turned_off_extensions
from sites.site import Site
from sites.urls.scope import Scope


def scope_of(site: Site, moves: Iterable[tuple[str, str]] = ()) -> Scope:
    return Scope(site, document_extensions(site), turned_off_extensions(site), moves)
