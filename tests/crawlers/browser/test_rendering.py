"""Pages that need JavaScript, in real Chromium. The first sites are crawled once for several tests."""

import contextlib
import itertools
import socket
import subprocess
import threading
import time
from importlib.resources import files
from types import SimpleNamespace

import psutil
import pytest

from pipelines.explain.why import why
from tests.support.browser import chromium
from tests.support.installation import Installation
from tests.support.members import PASSWORD, MembersSite, crawl_all
from tests.support.web import Response, WebSite, file, moved, page


def app(script, body=""):
    return page(f'<div id="app">{body}</div><script>{script}</script>')


def showing(path):
    return app(f"fetch('{path}').then(r => r.text()).then(text => app.innerHTML = text)")


def script(source):
    return file(source, "text/javascript")


def endless(seen):
    return Response((time.sleep(0.1) or b"x" for _ in itertools.repeat(0, 600)), 200, {"Content-Type": "text/plain"})


def kinds_of_page():
    web = WebSite()
    shadow = "app.attachShadow({mode: 'open'}).innerHTML = '<p>okapi <slot></slot></p>'"
    reloads = "if (document.cookie) app.textContent = 'ocelot'; else {document.cookie = 'a=1'; location.reload()}"
    policy = {"Content-Security-Policy": "script-src 'self'"}
    media = "<img src=/a.png><style>@font-face {font-family: a; src: url(/a.woff)} p {font-family: a}</style>"
    web.add(
        {
            "/fetches": showing("/moved"),
            "/late": app("setTimeout(() => app.textContent = 'narwhal', 1200)"),
            "/shadow": app(shadow, "giraffe"),
            "/media": app(f"app.innerHTML = '<p>lemur</p>{media}'"),
            "/polls": app("app.textContent = 'tapir'; setInterval(() => fetch('/data'), 50); fetch('/endless')"),
            "/asks": app("alert(1); confirm(2); window.open('/popup'); app.textContent = 'serval'"),
            "/aborts": app("app.textContent = 'pangolin'; location = '/nothing'"),
            "/leaves": app("location = '/target'"),
            "/reloads": app(reloads),
            "/huge": app("app.hidden = true; app.textContent = 'word '.repeat(300000)"),  # laying it out is slow
            "/greedy": app("fetch('/big').then(() => 'loaded', () => 'refused').then(text => app.append(text))"),
            "/long": page("Plenty to read. " * 20 + "<script src='/unused.js'></script>"),
            "/search": page("Type a word. " * 10 + "<form><input name=q></form><script src='/unused.js'></script>"),
            "/strict": page("<script src=/strict.js></script>", headers=policy),
            "/worker": app("new Worker('/worker.js').onmessage = event => app.textContent = event.data"),
        }
    )
    web |= {"/moved": moved("/data"), "/data": file("quokka <a href=/found>on</a>"), "/found": page("wombat")}
    web |= {"/endless": endless, "/nothing": Response(b"", 204), "/target": page("caracal"), "/big": file("x" * 2**21)}
    web |= {"/worker.js": script("postMessage('bilby')"), "/strict.js": script("document.body.append('numbat')")}
    return web


def prying(own, udp_port):
    """Every way to Siteseek's port `own`, which a test server stands in for."""
    web, port = WebSite(), own.url.rpartition(":")[2]
    hosts = ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "0.0.0.0"]
    tries = f"""
        for (const host of {hosts}) fetch(`http://${{host}}:{port}/`, {{mode: 'no-cors'}}).catch(() => 0);
        for (const path of ['/bounce', '/odd-bounce']) fetch(path, {{mode: 'no-cors'}}).catch(() => 0);
        new WebSocket('ws://127.0.0.1:{port}/'); new EventSource('{own.url}/'); new Worker('/worker.js');
        new SharedWorker('/worker.js'); navigator.serviceWorker.register('/worker.js');
        navigator.sendBeacon('{own.url}/', 'x'); window.open('{own.url}/');
        const peer = new RTCPeerConnection({{iceServers: [
            {{urls: 'stun:127.0.0.1:{udp_port}'}},
            {{urls: 'turn:127.0.0.1:{port}?transport=tcp', username: 'a', credential: 'b'}}]}});
        peer.createDataChannel('a'); peer.setLocalDescription();
        fetch('file:///etc/hostname').then(() => app.append(' leaked'), () => 0);
        setTimeout(() => app.append('finished'), 1500);"""
    tags = f'<iframe src="{own.url}/"></iframe><script src="{own.url}/"></script><object data="{own.url}/"></object>'
    tags += "".join(f'<link rel="{rel}" href="{own.url}/">' for rel in ("prefetch", "preconnect", "stylesheet"))
    tags += f'<script type="speculationrules">{{"prefetch": [{{"urls": ["{own.url}/"]}}]}}</script>'
    web.add({"/pries": app(tries, tags), "/goes": app(f"location = '{own.url}/'")})
    web |= {"/bounce": moved(own.url), "/odd-bounce": moved(f"http://0177.1:{port}/")}
    web["/worker.js"] = script(f"fetch('{own.url}/'); new WebSocket('ws://127.0.0.1:{port}/')")
    return web


def for_members(other):
    web = MembersSite(401)
    web.public |= {"/", "/app"}
    calls = f"fetch('/logout'); fetch('/bounce'); fetch('{other.url}/', {{credentials: 'include'}});"
    calls += "fetch('/expire').then(() => fetch('/data')).then(r => r.text()).then(text => app.innerHTML = text)"
    web.add({"/app": app(calls)})
    web |= {"/bounce": moved(other.url + "/bounced"), "/data": file("wolverine <a href='/q7'>Sign out</a>")}
    web["/expire"] = lambda seen: (time.sleep(0.3), web.logins == 1 and web.sessions.clear(), file("done"))[-1]
    return web


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, module_engine):
    owner = Installation(tmp_path_factory.mktemp("owner"), module_engine)
    owner.env["TEST_PASSWORD"] = PASSWORD
    with contextlib.ExitStack() as stack:
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp.bind(("127.0.0.1", 0))
        own, other = SimpleNamespace(url=f"http://127.0.0.1:{tcp.getsockname()[1]}"), WebSite()
        webs = {"kinds": kinds_of_page(), "prying": prying(own, udp.getsockname()[1]), "members": for_members(other)}
        for web in (other, *webs.values()):
            stack.callback(web.close)
        owner.tables["web"] = {"port": tcp.getsockname()[1]}
        # A crawl yields the processor, so on a busy machine each tab needs time, and few others beside it.
        patient = {"render_seconds": 30, "concurrency": 2}
        owner.site(webs["kinds"], "kinds", max_megabytes=1, **patient)
        owner.site(webs["prying"], "prying", **patient)
        owner.site(webs["members"], "members", **webs["members"].settings | patient)
        reports = {name: owner.crawl(name=name) for name in webs}
        assert [report["state"] for report in reports.values()] == ["published"] * 3, reports
        yield SimpleNamespace(owner=owner, other=other, tcp=tcp, udp=udp, **webs)


@pytest.mark.parametrize(
    ("words", "path"),
    [
        ("quokka", "/fetches"),
        ("wombat", "/found"),
        ("narwhal", "/late"),
        ('"okapi giraffe"', "/shadow"),
        ("lemur", "/media"),
        ("tapir", "/polls"),
        ("serval", "/asks"),
        ("pangolin", "/aborts"),
        ("caracal", "/target"),
        ("ocelot", "/reloads"),
        ("refused", "/greedy"),
        ("bilby", "/worker"),
        ("numbat", "/strict"),
    ],
)
def test_what_scripts_add_is_found(crawled, words, path):
    assert crawled.owner.find(words, crawled.kinds) == [path], crawled.owner.why(crawled.kinds.url + path).detail


@pytest.mark.parametrize(("path", "outcome"), [("/leaves", "redirect"), ("/huge", "too_large")])
def test_why_explains_a_rendered_page(crawled, path, outcome):
    assert why(crawled.owner.engine, crawled.owner.config, crawled.kinds.url + path).outcome == outcome


def test_nothing_needless_is_fetched(crawled):
    assert not {"/a.png", "/a.woff", "/unused.js", "/popup"} & set(crawled.kinds.paths())
    assert crawled.kinds.paths().count("/fetches") == 1


def test_no_page_reaches_an_own_port(crawled):
    assert crawled.owner.find("finished", crawled.prying) == ["/pries"]
    assert {"/bounce", "/odd-bounce", "/worker.js"} <= set(crawled.prying.paths())
    assert not crawled.owner.find("leaked")
    for listener, take in ((crawled.tcp, crawled.tcp.accept), (crawled.udp, lambda: crawled.udp.recv(1))):
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            take()


def test_the_browser_keeps_to_the_login(crawled):
    assert crawled.owner.find("wolverine", crawled.members) == ["/app"]
    assert crawled.members.logins == 2
    assert not {"/logout", "/q7"} & set(crawled.members.paths())
    assert {(seen.path, seen.headers["Cookie"]) for seen in crawled.other.seen} == {("/", None), ("/bounced", None)}


def test_a_page_follows_its_data_and_outlasts_failures(siteseek, web):
    web |= {"/": showing("/data"), "/data": file("quokka")}
    siteseek.site(web)
    program = siteseek.env.get("SITESEEK_CHROMIUM", "")
    siteseek.env["SITESEEK_CHROMIUM"] = "no-such-program"
    report = siteseek.crawl()
    assert report["state"] != "failed" and "install Chromium" in report["notes"][0]

    siteseek.env["SITESEEK_CHROMIUM"] = program
    siteseek.crawl()
    assert siteseek.find("quokka", web) == ["/"]

    web["/data"] = Response(b"busy", 503)
    assert siteseek.crawl()["state"] == "unchanged"
    siteseek.env["SITESEEK_CHROMIUM"] = "false"
    assert siteseek.crawl()["state"] == "unchanged"

    siteseek.env["SITESEEK_CHROMIUM"], web["/data"] = program, file("narwhal")
    siteseek.crawl()
    assert (siteseek.find("narwhal", web), siteseek.find("quokka")) == (["/"], [])


def test_scripts_that_add_nothing_stop_costing_a_browser(siteseek, web):
    web.add({f"/{number}": f"Short page {number}<script src='/count.js'></script>" for number in range(40)})
    web["/count.js"] = script("fetch('/hit', {method: 'POST'})")
    siteseek.site(web)
    assert siteseek.crawl()["pages"] == 41
    assert 0 < web.paths().count("/hit") < 15
    web.seen.clear()
    assert siteseek.crawl()["state"] == "unchanged"
    assert not web.paths(200)


def test_always_and_never(siteseek, new_web):
    webs = {"always": new_web(), "never": new_web()}
    webs["always"]["/"] = app("app.append(' quokka')", "Plenty to read. " * 20)
    webs["never"]["/"] = app("app.append(' quokka')", "Little")
    for name, web in webs.items():
        siteseek.site(web, name, render=name)
    crawl_all(siteseek)
    assert siteseek.find("quokka") == [webs["always"].url + "/"]


def test_a_script_that_never_returns_costs_only_its_page(siteseek, web):
    web.add({"/stuck": app("for (;;);", "narwhal"), "/fine": app("app.textContent = 'quokka'")})
    siteseek.site(web, render_seconds=1)
    siteseek.crawl()
    assert (siteseek.find("quokka", web), siteseek.find("narwhal", web)) == (["/fine"], ["/stuck"])
    assert "busy for too long" in siteseek.json("why", web.url + "/stuck")["detail"]


def test_a_page_that_reloads_while_it_is_being_opened_is_read(siteseek, web):
    """Each of the first two documents is busy until it leaves, so whatever is asked of it meanwhile gets no answer."""
    leave = "location.reload(); for (const end = Date.now() + 700; Date.now() < end; );"
    twice = f"if ((sessionStorage.loads = +(sessionStorage.loads ?? 0) + 1) > 2) app.append('ocelot'); else {{{leave}}}"
    paths = [f"/{number}" for number in range(4)]
    web.add({path: app(twice, f"Page {path} ") for path in paths})
    siteseek.site(web, render_seconds=30, concurrency=2)
    siteseek.crawl()
    assert sorted(siteseek.find("ocelot", web)) == paths, [siteseek.why(web.url + path).detail for path in paths]


def test_a_page_that_asked_for_a_reload_counts_as_waiting_until_it_comes(web):
    web["/"] = page("")
    with chromium() as browser:
        tab = browser.new_page()
        tab.add_init_script(path=files("crawlers.browser") / "page.js")
        tab.goto(web.url)
        waits_after = "step => (eval(step), __siteseek.state()[2])"
        assert tab.evaluate(waits_after, "history.pushState(0, '', '#part')") == 0
        assert tab.evaluate(waits_after, "location.reload()") == 1


def test_the_browser_has_no_secret_and_ends_with_a_killed_crawl(siteseek, web):
    asked = threading.Event()
    web |= {"/": showing("/data"), "/data": lambda seen: asked.set() or endless(seen)}
    siteseek.site(web, render_seconds=60)
    siteseek.env["TEST_PASSWORD"] = PASSWORD
    with siteseek.spawn("crawl", stderr=subprocess.DEVNULL) as crawl:
        try:
            assert asked.wait(120)
            family = psutil.Process(crawl.pid).children(recursive=True)
            browsers = [process for process in family if "chrom" in process.name()]
            assert browsers and not any("TEST_PASSWORD" in process.environ() for process in browsers)
        finally:
            crawl.kill()
    left = family
    for _ in range(600):
        if not (left := [process for process in left if is_alive(process)]):
            break
        time.sleep(0.1)
    assert not left


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
