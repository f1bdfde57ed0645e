"""Links that are named like an image, a script or an archive. Some are pages, as /wiki/Node.js is."""

from collections.abc import Iterable

from sites.urls.scope import extension_of

_OFTEN_IN_NAMES = {"js", "css"}  # of programs that people write about. Pages seldom link to the files themselves


def folders_of_pages(urls: Iterable[str]) -> set[str]:
    """The folders in which some of these URLs are bare names, as those of a wiki or a catalogue are."""
    names = (url.rpartition("/") for url in urls if "?" not in url)
    return {folder for folder, _, name in names if name and "." not in name}


def may_be_page(url: str, folders: set[str]) -> bool:
    """Whether it is worth asking the server. `folders` are those of the links beside it."""
    folder, _, name = url.partition("?")[0].rpartition("/")
    return folder in folders or ":" in name or "%3A" in name.upper() or extension_of(name.lower()) in _OFTEN_IN_NAMES


def shape_of_file(url: str) -> str:
    """Such as example.org/media/*/*.jpg: files of one type, equally deep in one section."""
    host, *folders, name = url.partition("?")[0].split("/")[2:]
    return "/".join([host, *folders[:1], *"*" * len(folders[1:]), f"*.{extension_of(name)}"])
