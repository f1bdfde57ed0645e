"""Starts that suddenly yield nothing, as a folder does whose mount has gone."""

from collections.abc import Iterable

from catalog.index.store import Record
from sites.urls.scope import Scope


def start_of(url: str, scope: Scope) -> str:
    """The folder, on the web or on a disk, that holds a URL. Empty for a document beside them."""
    if folder := scope.folder_of(url):
        return folder.start
    return str(scope.root_of(url) or "")


def watched_starts(scope: Scope) -> set[str]:
    """The pages of a site's only web start are all of its pages, and the guard holds their loss."""
    folders = {folder.start for folder in scope.folders}
    one_of_several = len(scope.site.start) > 1 and (folders or len(scope.roots) > 1)
    return folders | set(map(str, scope.roots)) if one_of_several and scope.site.max_depth != 0 else folders


def silent_starts(records: Iterable[Record], scope: Scope) -> set[str]:
    """Those that gave these records no page, and no sign that this is meant, such as a redirect or a refusal."""
    silent = watched_starts(scope)
    for record in records if silent else ():
        if record.kind == "page" and (start := start_of(record.url, scope)) in silent:
            if not _is_silence(record.doubt or record, start, scope):
                silent.remove(start)
            if not silent:
                break
    return silent


def _is_silence(record: Record, start: str, scope: Scope) -> bool:
    if record.outcome == "gone":
        return True
    leads_on = any(url != record.url and start_of(url, scope) == start for url in record.links)
    is_front_page = not record.depth and not scope.folder_of(record.url)
    return is_front_page and record.outcome == "indexed" and not leads_on
