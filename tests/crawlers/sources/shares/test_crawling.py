"""Shares as the owner meets them: through the configuration, the commands and the admin pages."""

import re
import tomllib
import zipfile
from pathlib import Path

import pytest

from pipelines.explain.why import as_url
from sites.config import load_config
from sites.errors import ConfigError
from sites.site import Site
from tests.support.admin import logged_in, text_of
from tests.support.shares import PASSWORD
from tests.support.web import page
from webui.visitor.presenting import safe_link

MANUAL = Path(__file__).parents[4] / "docs" / "shares.md"


def test_every_protocol_is_crawled_and_its_secret_stays_out_of_logs_and_indices(siteseek, corner):
    shares = {name: corner(name) for name in ("smb", "sftp", "s3", "webdav")}
    for name, share in shares.items():
        front = f'<p>Front of {name}. See <a href="../a%20b.txt">catkins</a>'
        share.put({"a b.txt": f"alder {name}", "deep/index.html": front, "logo.png": "png"})
        share.server.add_to(siteseek, name, start=share.url)
    siteseek.env["SITESEEK_LOG_LEVEL"] = "DEBUG"
    done = siteseek.run("crawl")
    assert done.returncode == 0, done.stderr[-3000:]
    bases = {name: share.url.replace("davs:", "https:") for name, share in shares.items()}
    for name, share in shares.items():
        assert siteseek.urls(name) == {f"{bases[name]}/a%20b.txt", f"{bases[name]}/deep/index.html"}
        assert f"{bases[name]}/a%20b.txt" in siteseek.find("catkins")
        assert siteseek.why(f"{share.url}/a b.txt").outcome == "indexed"
        assert "is an image" in siteseek.why(f"{share.url}/logo.png").detail
        assert "no such file" in siteseek.why(f"{share.url}/b.txt").detail
    stored = siteseek.engine.request("GET", f"/{siteseek.engine.prefix}-*/_search", params={"size": 1000})
    assert PASSWORD not in done.stdout + done.stderr + str(stored)


def test_a_share_is_followed_through_changes_and_an_outage(siteseek, corner, web):
    (share := corner("smb")).put({"a.txt": "alder", "b.txt": "birch", "c.txt": "cedar", "deep/d.txt": "damson"})
    web.add({f"/{n}": f"Page {word}" for n, word in enumerate(("one", "two", "three"))})
    keys = {"start": [web.url + "/", share.url], "base_url": "https://files.example.org/"}
    share.server.add_to(siteseek, **keys)
    assert siteseek.crawl()["pages"] == 8

    share.put({"b.txt": "blackthorn"})
    share.delete("c.txt")
    assert (siteseek.crawl()["written"], siteseek.find("cedar")) == (1, [])
    share.put({"e.txt": "elder"})
    assert siteseek.json("refresh", f"{share.url}/e.txt")[0]["outcome"] == "indexed"

    web["/0"] = page("Page seven")
    with share.server.down():
        report = siteseek.crawl()
        assert (report["state"], report["pages"]) == ("published", 8) and siteseek.find("seven")
        assert siteseek.find("elder") == ["https://files.example.org/e.txt"]
        assert f"{share.url}/ cannot be listed" in siteseek.why(f"{share.url}/deep/d.txt").detail
        assert [each["name"] for each in siteseek.json("check") if each["level"] == "failed"] == [f"main: {share.url}"]
        concern = text_of(logged_in(siteseek).get("/admin/"), ".concern")
        assert concern.startswith("main: A share or a folder cannot be listed") and share.url in concern

        share.server.add_to(siteseek, **keys | {"start": share.url})
        report = siteseek.crawl()
        assert (report["state"], report["pages"]) == ("failed", 8) and "cannot be listed" in report["detail"]


def test_the_manuals_source_works(siteseek, tmp_path):
    code, entry = re.findall(
        r"```(?:python|toml)\n(.*?)```", MANUAL.read_text().partition("## Another source")[2], re.S
    )[:2]
    (record := tmp_path / "installed/zip_source.dist-info").mkdir(parents=True)
    (record.parent / "zip_source.py").write_text(code)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: zip-source\nVersion: 1\n")
    ((group, targets),) = tomllib.loads(entry)["project"]["entry-points"].items()
    (record / "entry_points.txt").write_text(f"[{group}]\nzip = {targets['zip']}\n")
    with zipfile.ZipFile(tmp_path / "manuals.zip", "w") as archive:
        archive.writestr("a.txt", "alder")
        archive.writestr("deep/b.txt", "birch")
    siteseek.site(start := f"zip://{tmp_path}/manuals.zip")
    assert "zip:// cannot be read" in siteseek.run("check").stderr
    siteseek.env["PYTHONPATH"] = str(record.parent)
    siteseek.crawl()
    assert siteseek.urls() == {f"{start}/a.txt", f"{start}/deep/b.txt"}


def test_a_result_links_to_a_share_that_a_system_may_open():
    assert [bool(safe_link(f"{scheme}://files/a.txt")) for scheme in ("smb", "sftp", "s3")] == [True, True, False]


@pytest.mark.parametrize(
    "typed",
    [
        r"\\Files\team\Q1 #2" + "\\",
        "SMB://files/team/Q1 #2/",
        " smb://files/team/Q1%20%232",
        "smb://files/team/Q1 %232",
    ],
)
def test_a_start_and_a_file_may_be_typed_in_several_ways(typed):
    site = Site(start=[typed])
    assert site.start == Site(start=site.start).start == ["smb://files/team/Q1%20%232"]
    assert as_url(typed.strip().rstrip("/\\") + "/a b.txt", {"main": site}) == f"{site.start[0]}/a%20b.txt"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"start": "smb://ann:hush@files/team"}, "share.password_env"),
        ({"start": "sftp://ann:hush/hush@files/srv"}, "share.password_env"),
        ({"start": "smb://files"}, "name the share"),
        ({"start": "s3:///docs"}, "a host or a bucket"),
        ({"start": "davs://files/a/../b"}, 'without ".."'),
        ({"start": "davs://files:99999/a"}, "(?i)port"),
        ({"start": "s3://team", "share": {"aws_login": True}}, "needs roles"),
        ({"start": "s3://team", "share": {"user": "ann"}, "roles": "*"}, "password_env"),
        ({"start": "sftp://files", "share": {"host_keys": "ab:cd"}}, "SHA256"),
    ],
)
def test_a_mistake_is_named_without_the_password(siteseek, table, cause):
    siteseek.site(**table)
    with pytest.raises(ConfigError, match=cause) as raised:
        load_config(siteseek.path)
    assert "hush" not in str(raised.value)
