import contextlib
import io
import ipaddress
import socket
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers.discovery import scanning
from crawlers.discovery.library import start_url
from crawlers.discovery.plan import Target, plan_discovery
from crawlers.discovery.probe import Server, describe, host_name
from crawlers.discovery.scanning import discover
from sites.errors import ConfigError
from siteseek.commands.discover import command
from tests.support.address_range import SILENT, AddressRange, home_page
from tests.support.certificates import self_signed

CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n9\r\n<title>Ch\r\nd\r\nunked</title>\r\n"


@pytest.fixture
def office():
    replies = {
        "127.0.8.2": home_page("Payroll &amp;\n leave"),
        "127.0.8.3": SILENT,
        "127.0.8.4": b"SSH-2.0-OpenSSH\r\n",
        "127.0.8.5": home_page("Printer", "401 Unauthorized"),
        "127.0.8.6": home_page("Moved", "302 Found", "Location: http://sso.invalid/\r\n"),
        "127.0.8.7": [b"HTTP/1.1 200 OK\r\n\r\nand never more"],
        "127.0.8.10": [CHUNKED],
    }
    with contextlib.closing(AddressRange(replies)) as servers:
        yield servers


@pytest.fixture
def asked(monkeypatch):
    """Replaces the network: the targets that would have been asked."""
    targets = []

    async def record(target, timeout):
        targets.append(target)

    monkeypatch.setattr(scanning, "probe", record)
    return targets


def test_every_web_server_is_found_with_one_get(office):
    done = []
    plan = plan_discovery("127.0.8.0/28", str(office.port), timeout=1)
    found = discover(plan, progress=lambda count, server: done.append(count))
    assert [(server.address, server.status, server.title) for server in found] == [
        ("127.0.8.2", 200, "Payroll & leave"),
        ("127.0.8.5", 401, "Printer"),
        ("127.0.8.6", 302, "Moved"),
        ("127.0.8.7", 200, ""),
        ("127.0.8.10", 200, "Chunked"),
    ]
    assert (found[0].software, found[2].location) == ("tiny", "http://sso.invalid/")
    assert sorted(office.requests) == sorted((address, "GET / HTTP/1.1") for address in office.replies)
    assert done == list(range(1, 17))


def test_https_with_any_certificate(new_web, tmp_path):
    web = new_web(tls=self_signed(tmp_path))
    web.add({})
    (server,) = discover(plan_discovery("127.0.0.1", web.url.rpartition(":")[2] + "/https"))
    assert (server.url, server.title) == (web.url + "/", "Home")


def test_stopping_ends_the_scan(asked):
    stop = threading.Event()
    discover(plan_discovery("127.0.0.0/16", "80"), progress=lambda done, server: done == 3 and stop.set(), stop=stop)
    assert len(asked) == 3


def test_a_range_outside_loopback_needs_confirmation(asked):
    plan = plan_discovery("192.0.2.0/30", "80")
    with pytest.raises(ConfigError, match="Confirm"):
        discover(plan)
    assert asked == []
    discover(plan, confirmed=True)
    assert len(asked) == 4
    assert plan_discovery("127.255.255.250-128.0.0.1").needs_confirmation


@pytest.mark.parametrize(
    ("text", "first", "count"),
    [
        ("10.1.2.3/16", "10.1.0.0", 65_536),
        (" 10.1.0.250 - 10.1.1.5 ", "10.1.0.250", 12),
        ("10.1.0.1-50", "10.1.0.1", 50),
        ("10.1.0.1", "10.1.0.1", 1),
        ("fd00::/120", "fd00::", 256),
    ],
)
def test_ways_to_write_a_range(text, first, count):
    plan = plan_discovery(text, "80, 443,9443/HTTPS,80")
    assert (str(plan.first), plan.addresses, plan.ports) == (first, count, {80: "http", 443: "https", 9443: "https"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["10.0.0.0/15"], "limit is 65,536"),
        (["10.0.0.0-10.1.0.0"], "limit is 65,536"),
        (["fd00::/64"], "limit is 65,536"),
        (["10.0.0.9-10.0.0.1"], "ends before it starts"),
        (["10.0.0.1-fd00::1"], "not an address range"),
        ([""], "not an address range"),
        (["169.254.0.0/24"], "link-local"),
        (["224.0.0.1"], "multicast"),
        (["10.0.0.1", "80,0"], '"0" is not a port'),
        (["10.0.0.1", ",".join(map(str, range(1, 34)))], "limit of 32"),
        (["10.0.0.1", "80", 0], "rate"),
        (["10.0.0.1", "80", None, float("nan")], "timeout"),
    ],
)
def test_a_bad_plan_is_refused(arguments, message):
    with pytest.raises(ConfigError, match=message):
        plan_discovery(*arguments)


@given(st.text("0123456789.-/:f% ", max_size=24), st.text("0189,/htps ²", max_size=12))
def test_any_text_is_a_plan_or_a_clear_error(addresses, ports):
    for arguments in ((addresses, "80"), ("10.0.0.1", ports)):
        with contextlib.suppress(ConfigError):
            assert 0 < plan_discovery(*arguments).addresses <= 65_536


@given(st.integers(0, len(CHUNKED)), st.binary(max_size=20))
def test_any_reply_is_a_server_or_nothing(cut, rest):
    server = describe(Target(ipaddress.ip_address("127.0.8.1"), 80, "http"), CHUNKED[:cut] + rest)
    assert cut < 17 or server.status == 200


def test_a_host_name_counts_only_if_it_leads_back(monkeypatch):
    monkeypatch.setattr(socket, "gethostbyaddr", lambda address: ("Wiki.example.org", [], []))
    monkeypatch.setattr(socket, "getaddrinfo", lambda name, port: [(0, 0, 0, "", ("192.0.2.1", 0))])
    assert host_name(ipaddress.ip_address("192.0.2.1")) == "wiki.example.org"
    assert host_name(ipaddress.ip_address("192.0.2.2")) == ""


@pytest.mark.parametrize(
    ("location", "start"),
    [
        ("https://192.0.2.1/login", "https://wiki.example.org/"),
        ("http://wiki.example.org:8080/a", "http://wiki.example.org:8080/"),
        ("https://elsewhere.example.org/", None),
        ("file:///etc/", None),
    ],
)
def test_a_redirect_gives_a_start_only_on_the_same_machine(location, start):
    fields = {"url": "http://wiki.example.org/", "address": "192.0.2.1", "name": "wiki.example.org", "port": 80}
    assert start_url(Server(**fields, status=301, location=location)) == start


def test_the_command_adds_separate_sites_once(siteseek, office):
    arguments = ("discover", "127.0.8.1-127.0.8.6", "--ports", str(office.port), "--timeout", "1", "--add")
    rows = siteseek.json(*arguments)
    assert [(row["site"], row["skipped"]) for row in rows] == [
        ("127-0-8-2", None),
        (None, "its home page answers 401"),
        (None, "it redirects to http://sso.invalid/"),
    ]
    assert "Payroll & leave" in siteseek.run(*arguments).stdout
    assert {name: site.start for name, site in siteseek.config.sites.items()} == {"127-0-8-2": [rows[0]["url"]]}


def test_the_command_adds_one_site_and_checks_its_name_first(siteseek, office):
    arguments = ("discover", "127.0.8.0/28", "--ports", str(office.port), "--timeout", "1", "--one-site")
    assert (siteseek.run(*arguments, "No Name").returncode, office.requests) == (2, [])
    siteseek.json(*arguments, "office")
    assert siteseek.config.site("office").start == [f"http://127.0.8.{n}:{office.port}/" for n in (2, 7, 10)]


@pytest.mark.parametrize(("terminal", "answer", "sent"), [(False, "y\n", 0), (True, "\n", 0), (True, "y\n", 2)])
def test_the_command_asks_before_it_leaves_loopback(asked, monkeypatch, terminal, answer, sent):
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    monkeypatch.setattr("sys.stdin.isatty", lambda: terminal)
    with contextlib.nullcontext() if sent else pytest.raises(ConfigError):
        command("192.0.2.1")
    assert len(asked) == sent
