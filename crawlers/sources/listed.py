"""The source of a start that is not on the web."""

from collections.abc import Callable, Iterable

from catalog.index.store import Record
from crawlers.sources.base import Source
from crawlers.sources.folder import FolderSource
from crawlers.sources.shares.source import ShareSource
from sites.folders import Folder
from sites.urls.scope import Scope


def source_for(
    folder: Folder, scope: Scope, stored: Callable[[], Iterable[Record]], note: Callable[[str], None]
) -> Source:
    """`stored` gives the site's records from before, and `note` tells the owner of a part that cannot be listed."""
    return (ShareSource if folder.share else FolderSource)(folder, scope, stored, note)
