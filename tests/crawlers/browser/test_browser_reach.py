"""The rule on addresses, as a function and against loopback servers, and where Chromium is found."""

import asyncio
from ipaddress import ip_address

import pytest
from scrapy import Request
from scrapy.exceptions import DownloadFailedError

from crawlers.browser.finding import find_chromium
from crawlers.browser.reach import Reach
from crawlers.fetching.download import Client
from sites.errors import ConfigError
from sites.site import Site
from tests.support.web import page

REACH = Reach(
    ports=frozenset({6800}),
    machine=frozenset({ip_address("10.0.0.2")}),
    services=frozenset({(ip_address("10.0.0.9"), 9200), (ip_address("127.0.0.1"), 8080)}),
)
PRIVATE = "127.0.0.1 127.8.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 224.0.0.1 :: ::1 fd12::1 fec0::1"
DISGUISED = "::ffff:10.1.2.3 ::ffff:7f00:1 ::10.1.2.3 64:ff9b::a01:203 2002:a01:203::1"


def refusal(address, port=80, public_page=False):
    return REACH.refusal(ip_address(address), port, public_page=public_page)


@pytest.mark.parametrize("address", f"{PRIVATE} {DISGUISED}".split())
def test_only_a_private_page_reaches_a_private_address(address):
    assert "private address" in refusal(address, public_page=True)
    assert refusal(address) is None


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800::1", "::ffff:93.184.215.14", "64:ff9b::5db8:d70e"])
def test_any_page_reaches_a_public_address_on_any_port(address):
    assert refusal(address, 6800, public_page=True) is None


@pytest.mark.parametrize("address", ["127.0.0.1", "127.0.0.2", "0.0.0.0", "::1", "::", "::ffff:127.0.0.1", "10.0.0.2"])
@pytest.mark.parametrize("port", [6800, 8080])
def test_own_ports_are_closed_on_every_address_of_the_machine(address, port):
    assert "own ports" in refusal(address, port)


def test_a_remote_engine_is_closed_and_other_hosts_may_use_the_same_numbers():
    assert "own ports" in refusal("10.0.0.9", 9200)
    assert [refusal("10.0.0.8", port) for port in (9200, 8080, 6800)] == [None] * 3


@pytest.mark.parametrize("address", ["169.254.169.254", "fe80::1%eth0", "fd00:ec2::254"])
def test_no_page_reaches_a_metadata_service(address):
    assert "metadata" in refusal(address)


def fetch(url, public_page):
    async def send():
        client = Client(Site(start=[url]), Reach().socket_factory(public_page=public_page))
        try:
            return await client.send(Request(url))
        finally:
            await client.close()

    return asyncio.run(send())


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "0x7f.1", "2130706433", "[::ffff:127.0.0.1]"])
def test_the_rule_is_applied_to_the_address_that_is_connected(web, host):
    web["/"] = page("private")
    with pytest.raises(DownloadFailedError):
        fetch(web.url.replace("127.0.0.1", host), public_page=True)
    assert not web.seen
    assert fetch(web.url, public_page=False).ip_address == ip_address("127.0.0.1")


def test_where_chromium_is_found(tmp_path, monkeypatch):
    def program(path):
        (path := tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o755)
        return str(path)

    site = Site(start=[str(tmp_path)])
    monkeypatch.delenv("SITESEEK_CHROMIUM", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    assert find_chromium(site) is None
    assert program("chromium-1200/chrome-linux64/chrome") == find_chromium(site)
    assert program("bin/google-chrome") == find_chromium(site)
    monkeypatch.setenv("SITESEEK_CHROMIUM", named := program("named"))
    assert find_chromium(site) == named
    assert find_chromium(Site(start=site.start, chromium=program("own"))) == str(tmp_path / "own")
    with pytest.raises(ConfigError, match="not a program"):
        find_chromium(Site(start=site.start, chromium=tmp_path / "missing"))
