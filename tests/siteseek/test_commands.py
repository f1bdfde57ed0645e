import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.web import Response, file

CHECKOUT = Path(__file__).parents[2]


def test_one_sites_failure_does_not_stop_the_others_and_remove_takes_one_site(siteseek, web, new_web):
    down = new_web()
    down.fallback = Response(status=503)
    web.add({"/a": "alder"})
    for name, start in (("docs", web), ("down", down), ("docs-old", web)):
        siteseek.site(start, name)
    reports = siteseek.json("crawl")
    assert [(each["site"], each["state"], each["pages"]) for each in reports] == [
        ("docs", "published", 2),
        ("down", "failed", 0),
        ("docs-old", "published", 2),
    ]
    assert siteseek.run("remove", "*").returncode == 2
    assert len(siteseek.json("remove", "docs")["deleted"]) == 2
    status = {each["site"]: (each["pages"], len(each["runs"])) for each in siteseek.json("status")}
    assert status == {"docs": (0, 0), "down": (0, 1), "docs-old": (2, 1)}


def test_scrapy_crawl_publishes_too(siteseek, web):
    web.add({"/a": "alder"})
    siteseek.site(web)
    command = [sys.executable, "-m", "scrapy", "crawl", "site", "-a", "site=main"]
    assert subprocess.run(command, cwd=CHECKOUT, env=siteseek.env).returncode == 0
    assert siteseek.find("alder", web) == ["/a"]
    web["/robots.txt"] = Response(status=500)
    assert subprocess.run(command, cwd=CHECKOUT, env=siteseek.env).returncode == 1


def test_check_says_what_would_stop_a_crawl(siteseek, web, new_web):
    closed = new_web()
    closed["/robots.txt"] = file("User-agent: *\nDisallow: /")
    web.add({})
    siteseek.site([web.url + "/", web.url + "/typo/", closed.url + "/", "no-such-folder"], render="never")
    checks = siteseek.json("check")
    assert [check["level"] for check in checks] == ["ok"] * 3 + ["failed"] * 3
    assert "404" in checks[3]["detail"] and "Line 2" in checks[4]["detail"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["crawl", "mian"], 'Did you mean "main"?'),
        (["status", "--config", "absent.toml"], "absent.toml does not exist"),
        (["--config", "absent.toml", "status"], "absent.toml does not exist"),
        (["crawl", "--fulll"], "--full"),
    ],
)
def test_wrong_usage_exits_with_2(siteseek, args, message):
    siteseek.site("https://example.org/")
    done = siteseek.run(*args)
    assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr


def test_an_engine_that_is_down_is_one_line(siteseek, web):
    siteseek.tables["engine"]["url"] = web.url
    web.fallback = Response(status=503)
    siteseek.site("https://example.org/")
    done = siteseek.run("crawl")
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize("args", [["--help"], ["search", "alder"]])
def test_help_and_search_do_not_load_scrapy(siteseek, args):
    siteseek.site("https://example.org/")
    siteseek.env |= {"PYTHONPROFILEIMPORTTIME": "1"}
    imported = siteseek.run(*args).stderr
    assert "typer" in imported and "scrapy" not in imported.replace("scrapyd", "")
