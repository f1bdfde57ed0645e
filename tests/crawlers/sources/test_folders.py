import os

import pytest

from crawlers.fetching.trial import try_start
from sites.errors import SiteseekError
from tests.support.web import anchors


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_a_folder_is_walked_and_never_left(siteseek, web, tmp_path):
    share = tmp_path / "share"
    write(tmp_path, {"secret.txt": "outside"})
    hidden = ("Old Drafts/a.txt", "deep/tmp.bak/b.txt", ".git/c.txt", "logo.png", "denied.txt")
    write(share, {name: f"text of {name}" for name in ("deep/é #1?.txt", *hidden)})
    write(share, {"index.html": "<p>front</p>" + anchors("../secret.txt", web.url + "/files/remote.html")})
    (share / "escape.txt").symlink_to(tmp_path / "secret.txt")
    (share / "draft.txt").symlink_to(share / "Old Drafts/a.txt")
    (share / "up").symlink_to(tmp_path)
    os.mkfifo(share / "pipe.txt")
    siteseek.site("share", base_url=web.url + "/files", exclude_dirs=["old drafts/", "*.bak"], deny="denied")

    siteseek.crawl()
    assert siteseek.paths(web) == {"/files/index.html", "/files/deep/%C3%A9%20%231%3F.txt"}
    assert not web.seen
    assert "symbolic link" in siteseek.why(str(share / "escape.txt")).detail
    assert "'old drafts/' in exclude_dirs" in siteseek.why(str(share / "Old Drafts/a.txt")).detail


def test_size_and_time_decide_what_is_read_again(siteseek, tmp_path):
    share = tmp_path / "share"
    write(share, {"a.txt": "alder", "b.txt": "birch", "c.txt": "cedar", "d.txt": "damson"})
    siteseek.site(str(share))
    siteseek.crawl()

    before = (share / "a.txt").stat()
    write(share, {"a.txt": "aspen", "b.txt": "beech"})
    os.utime(share / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    (share / "c.txt").unlink()
    assert siteseek.crawl()["written"] == 1
    assert set(siteseek.find("alder OR beech OR cedar")) == {(share / name).as_uri() for name in ("a.txt", "b.txt")}

    share.rename(tmp_path / "unmounted")
    report = siteseek.crawl()
    assert (report["state"], report["pages"]) == ("failed", 3) and "mounted" in report["detail"]


def test_a_link_from_the_root_stays_in_the_folder(siteseek, tmp_path):
    write(tmp_path / "share", {"a.html": "<p>alder</p>", "deep/b.html": '<p>See <a href="/a.html">catkins</a>'})
    siteseek.site("share")
    siteseek.crawl()
    assert (tmp_path / "share/a.html").as_uri() in siteseek.find("catkins")


def test_the_files_of_a_subfolder_that_cannot_be_listed_stay(siteseek, tmp_path):
    write(tmp_path / "share", {"a.txt": "alder", "deep/er/b.txt": "birch"})
    siteseek.site("share")
    siteseek.crawl()
    (tmp_path / "share/deep").chmod(0)
    if os.access(tmp_path / "share/deep", os.R_OK, effective_ids=True):
        pytest.skip("This user can read any folder.")
    report = siteseek.crawl()
    (tmp_path / "share/deep").chmod(0o700)
    assert report["pages"] == 2 and "Permission denied" in siteseek.why(str(tmp_path / "share/deep/er/b.txt")).detail


def test_a_folder_that_is_suddenly_empty_keeps_its_pages(siteseek, tmp_path):
    write(tmp_path, {"large/a.txt": "alder", "large/b.txt": "birch", "small/c.txt": "cedar"})
    siteseek.site(["large", "small"])
    siteseek.crawl()
    (tmp_path / "small/c.txt").unlink()
    write(tmp_path, {"small/lost+found/d.txt": "damson"})
    report = siteseek.crawl()
    assert report["pages"] == 3 and "yields nothing" in report["notes"][0]
    assert "yields nothing" in siteseek.why(str(tmp_path / "small/c.txt")).detail
    site = siteseek.config.site("main")
    with pytest.raises(SiteseekError, match="mounted"):
        try_start(site, site.start[1])
    siteseek.site(["large", "small"], keep_failed_days=0)
    assert siteseek.crawl()["pages"] == 2


def test_bins_and_private_keys_are_left_out(siteseek, tmp_path):
    key = f"wolverine\n-----BEGIN EC PRIVATE KEY-----\n{'Qm9ndXM' * 9}\n-----END EC PRIVATE KEY-----\n"
    write(tmp_path / "share", {"a.txt": "alder", "$Recycle.Bin/b.txt": "birch", "id_rsa": key, "notes.txt": "cedar"})
    siteseek.site("share")
    siteseek.crawl()
    (tmp_path / "share/notes.txt").write_text(key, encoding="utf-16")
    assert siteseek.crawl("--force")["pages"] == 1
    for name, cause in {
        "$Recycle.Bin/b.txt": "recycle bin",
        "id_rsa": "its name",
        "notes.txt": "holds a private",
    }.items():
        assert cause in siteseek.why(str(tmp_path / "share" / name)).detail
