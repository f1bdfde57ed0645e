"""What every protocol does alike, and what only some servers have."""

import os
import random

import pytest

from catalog.index.store import Record
from crawlers.fetching.trial import try_start
from sites.errors import SiteseekError

pytestmark = pytest.mark.slow

ODD = ["a.txt", "deep/é #1 100%.txt", "deep/er/a+b &c;[1].txt", "deep/%41.txt", " lead/index.html"]


def test_files_are_listed_and_read_whatever_their_names(share):
    large = random.Random(1).randbytes(3_000_000)
    share.put({name: name for name in ODD} | {"empty.txt": "", "large.pdf": large, ".git/b.txt": "b", "Old/c.txt": "c"})
    reader = share.reader(exclude_dirs="old")
    assert set(reader.listed()) == {*ODD, "empty.txt", "large.pdf"} and not reader.notes
    assert [reader.read(name) for name in ODD] == [name.encode() for name in ODD]
    assert reader.read("empty.txt") == b"" and reader.read("large.pdf") == large
    assert share.reader(max_megabytes=1).read("large.pdf").startswith("too_large")
    assert "can be read" in try_start(reader.site, reader.site.start[0])


def test_only_a_changed_file_is_read_again(share):
    share.put({"a.txt": "alder", "b.txt": "birch", "c.txt": "cedar"})
    before = share.reader().listed()
    share.put({"b.txt": "blackthorn"})
    share.delete("c.txt")
    after = (reader := share.reader()).listed()
    assert list(after) == ["a.txt", "b.txt"] and after["a.txt"] == before["a.txt"] != ""
    for name, status in (("a.txt", 304), ("b.txt", 200)):
        reply = reader.source.read(url := reader.folder.url(name), Record(key="", url=url, etag=before[name]))
        assert reply.status == status
    assert reply.etag == after["b.txt"] and reply.modified and reader.read("c.txt").startswith("gone")


def test_a_file_is_read_only_by_the_name_that_it_is_listed_under(share):
    share.put({"docs/hr/pay.txt": "pay", "secret.txt": "outside"})
    reader = share.reader(start=f"{share.url}/docs")
    for name in ("../secret.txt", r"hr\..\..\secret.txt", "HR/pay.txt", "hr//pay.txt", "hr/pay.txt/", "hr/pay.txt."):
        assert reader.read(name).startswith("gone"), name


def test_a_start_that_is_no_folder_is_named(share):
    share.put({"a.txt": "alder"})
    for name, cause in (("missing", "does not exist"), ("a.txt", "not a folder|does not exist")):
        with pytest.raises(SiteseekError, match=f"/{name}/ cannot be listed.*({cause})"):
            share.reader(start=f"{share.url}/{name}").listed()


@pytest.mark.parametrize("protocol", ["smb", "sftp"])
def test_a_closed_folder_keeps_its_files_and_a_closed_file_fails_alone(corner, protocol):
    (share := corner(protocol)).put({"a.txt": "alder", "b.txt": "birch", "deep/er/c.txt": "cedar"})
    stored = [Record(key="", url=url) for url, _ in share.reader().source.entries()]
    for name in ("a.txt", "deep"):
        (share.folder / name).chmod(0)
    reader = share.reader(stored)
    assert list(reader.listed()) == ["a.txt", "b.txt", "deep/er/c.txt"] and "deep/ cannot be listed" in reader.notes[0]
    for name in ("a.txt", "deep/er/c.txt"):
        assert reader.read(name).startswith("error") and "Access is denied" in reader.read(name)
    assert reader.read("b.txt") == b"birch"
    (share.folder / "deep").chmod(0o755)


def test_links_and_pipes_are_not_read(corner):
    (share := corner("sftp")).put({"docs/a.txt": "alder", "secret.txt": "outside"})
    (share.folder / "docs/escape.txt").symlink_to("../secret.txt")
    (share.folder / "docs/up").symlink_to("..")
    os.mkfifo(share.folder / "docs/pipe.txt")
    reader = share.reader(start=f"{share.url}/docs")
    assert list(reader.listed()) == ["a.txt", "escape.txt", "pipe.txt", "up"]
    assert "symbolic link" in reader.read("escape.txt") and "symbolic link" in reader.read("up/secret.txt")
    assert "not a regular file" in reader.read("pipe.txt")


def test_a_loop_that_the_server_shows_as_folders_ends(corner):
    (share := corner("smb")).put({"deep/a.txt": "alder"})
    for name in ("again", "once more"):
        (share.folder / "deep" / name).symlink_to(".")
    assert list(share.reader().listed()) == ["deep/a.txt"]


def test_a_file_that_has_just_changed_is_read_again_next_time(corner):
    (share := corner("sftp")).put({"a.txt": "alder"})
    (reader := share.reader()).source.read(reader.folder.url("a.txt"))
    (share.folder / "a.txt").write_text("ash")
    assert reader.source.read(reader.folder.url("a.txt")).etag == "" and reader.read("a.txt") == b"ash"


def test_a_bucket_may_have_markers_for_its_folders(corner):
    (share := corner("s3")).put({"": "", "deep/": ""} | (files := {"deep/a.txt": "alder"}))
    assert share.reader().listed().keys() == files.keys()
