"""Pages that are named on another host, or in another language."""

import pytest

from tests.support.web import anchors, file, moved, page


@pytest.fixture
def hosts(siteseek, web):
    """The server stands in as the proxy for made-up hosts, so its paths are whole URLs."""
    siteseek.env |= {"http_proxy": web.url, "no_proxy": "127.0.0.1"}
    return web


def sitemap(*urls, kind="url"):
    entries = "".join(f"<{kind}><loc>{url}</loc></{kind}>" for url in urls)
    return file(f"<urlset>{entries}</urlset>" if kind == "url" else f"<sitemapindex>{entries}</sitemapindex>")


def test_links_to_the_twin_lead_to_the_site(siteseek, hosts):
    home, twin = "http://zoo.test", "http://www.zoo.test"
    linked = [f"{twin}/{name}" for name in ("both", "moves", "only-there", "nowhere", "private")]
    hosts[f"{home}/"] = page("Home " + anchors(*linked, "https://zoo.test/secure", "http://shop.zoo.test/"))
    hosts[f"{home}/sitemap.xml"] = sitemap(f"{twin}/listed")
    hosts.update({f"{home}/{name}": page(f"About {name}") for name in ("both", "secure", "listed", "private")})
    hosts.update({f"{twin}/{name}": page(f"About {name}") for name in ("both", "moves", "only-there", "private")})
    hosts[f"{home}/moves"], hosts[f"{twin}/nowhere"] = moved(f"{twin}/moves"), moved(f"{home}/nowhere")
    siteseek.site(f"{home}/", deny=r"^http://zoo\.test/private")

    expected = {f"{home}/{name}" for name in ("", "both", "secure", "listed")} | {f"{twin}/moves", f"{twin}/only-there"}
    for state in ("published", "unchanged"):
        assert siteseek.crawl()["state"] == state
        assert siteseek.urls() == expected
    assert not [url for url in hosts.paths() if "shop" in url or "private" in url or url == f"{twin}/both"]
    answer = siteseek.why(f"{twin}/both")
    assert (answer.outcome, answer.target, answer.linked_from) == ("duplicate", f"{home}/both", [f"{home}/"])
    (report,) = siteseek.json("report")
    assert [(item["url"], item["status"]) for item in report["broken"]] == [(f"{home}/nowhere", 404)]


def test_a_sitemap_that_robots_txt_names_is_read_on_any_host(siteseek, web, new_web):
    store, third, own = new_web(), new_web(), new_web()
    web["/"], web["/orphan"], web["/other"] = page("Home"), page("An orphan"), page("Another one")
    named = (f"{store.url}/index.xml", f"{web.url}/index.xml", f"{own.url}/map.xml")
    web["/robots.txt"] = file("".join(f"Sitemap: {url}\n" for url in named))
    store["/index.xml"] = sitemap(f"{store.url}/pages.xml", f"{third.url}/pages.xml", kind="sitemap")
    web["/index.xml"] = sitemap(f"{store.url}/more.xml", kind="sitemap")
    store["/pages.xml"], store["/more.xml"] = sitemap(f"{web.url}/orphan", "/foreign"), sitemap(f"{web.url}/other")
    store["/foreign"] = page("Not of this site")
    siteseek.tables["web"] = {"port": int(own.url.rpartition(":")[2])}  # as if Siteseek itself listened there
    siteseek.site(web)
    siteseek.crawl()

    assert siteseek.paths(web) == {"/", "/orphan", "/other"}
    assert "/foreign" not in store.paths() and not third.seen and not own.seen


def test_translations_are_found_by_hreflang_wherever_it_stands(siteseek, web):
    web["/"] = page("Home " + anchors("/guide.txt"), head='<link rel="alternate" hreflang="de" href="/de/">')
    header = '</guide.txt>; rel="alternate"; hreflang="en", </fr/guide.txt>; rel="alternate"; hreflang="fr"'
    web["/guide.txt"], web["/fr/guide.txt"] = file("The guide", headers={"Link": header}), file("Le guide")
    alternate = f'<xhtml:link href="{web.url}/?lang=es&amp;v=2" rel="alternate" hreflang="es"/>'
    web["/sitemap.xml"] = file(f"<urlset><url><loc>{web.url}/</loc>{alternate}</url></urlset>")
    web["/de/"], web["/?lang=es&v=2"] = page("Willkommen", lang="de"), page("Bienvenidos", lang="es")
    siteseek.site(web)
    siteseek.crawl()
    assert siteseek.paths(web) == {"/", "/guide.txt", "/de/", "/fr/guide.txt", "/?lang=es&v=2"}
