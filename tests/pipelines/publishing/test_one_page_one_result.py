from itertools import count

from tests.support.web import anchors, moved, page

ARTICLE = "<p>The pangolin rolls into a ball when it is threatened, and eats ants.</p>"


def canonical(target):
    return f'<link rel="canonical" href="{target}">'


def test_spellings_copies_and_near_copies_give_one_result_each(siteseek, web):
    visits = count(1000)

    def counted(request):
        return page(f"{ARTICLE}<p>You are visitor number {next(visits)}.</p>", title="Pangolin")

    quokka, narwhal = page("quokka", head=canonical("/a")), page("The narwhal has a tusk.")
    web.add(
        {
            **dict.fromkeys(["/a?utm_source=x", "/a", "/a;jsessionid=1F"], quokka),
            "/print/a": page("quokka, for printing", head=canonical("/a")),
            **dict.fromkeys(["/b/index.html", "/b/", "/copy-of-b"], narwhal),
            **dict.fromkeys(["/counted-too", "/counted"], counted),
            **{f"/pump-{n}": page(f"<p>This pump is quiet.</p><p>Model X{n}</p>", title="Pump") for n in (1, 2)},
        }
    )
    siteseek.site(web)
    assert siteseek.crawl()["state"] == "published"
    assert siteseek.paths(web) == {"/", "/a", "/b/", "/counted", "/pump-1", "/pump-2"}
    assert len([path for path in web.paths() if path.startswith("/a")]) == 1
    for loser, winner in (("/print/a", "/a"), ("/copy-of-b", "/b/"), ("/counted-too", "/counted")):
        answer = siteseek.json("why", web.url + loser)
        assert answer["outcome"] == "duplicate" and web.url + winner in answer["detail"]


def test_misused_canonical_links_lose_no_page(siteseek, web):
    web.add(
        {
            **{f"/{name}": page(name, head=canonical("/")) for name in ("quokka", "narwhal", "tapir")},
            "/dead": page("serval", head=canonical("/nowhere")),
            "/secretive": page("okapi here", head=canonical("/noindex")),
            "/noindex": page("okapi there", head='<meta name="robots" content="noindex">'),
            "/loop-a": page("lemur", head=canonical("/loop-b")),
            "/loop-b": page("lemur", head=canonical("/loop-a")),
            "/news": page("News of the axolotl", head=canonical("/news")),
            "/news?page=2": page("News of the bandicoot", head=canonical("/news")),
        }
    )
    siteseek.site(web)
    siteseek.crawl()
    assert siteseek.paths(web) == web.keys() - {"/noindex", "/loop-b"}


def test_rules_from_a_file_and_a_preset_save_requests_and_a_change_takes_effect(siteseek, web):
    items = {f"/item?id={n}&list={name}": f"Item {n} in {name}" for n in (1, 2) for name in ("new", "sale")}
    terms = {f"/Tab/tabid/{n}/ctl/Terms/Default.aspx": f"Terms as seen from tab {n}" for n in (7, 8)}
    web.add({**items, **terms, "/Default.aspx?tabid=7": moved("/Zoo/tabid/7/Default.aspx")})
    web["/Zoo/tabid/7/Default.aspx"] = page("quokka " + anchors("/Zoo/tabid/7/ctl/Edit/Default.aspx"))
    (rules := siteseek.folder / "rules.txt").write_text(r"[?&]id=(?<item>\d+)")
    siteseek.site(web, presets="dotnetnuke", same_page_file="rules.txt")
    siteseek.crawl()
    assert [len(siteseek.find(word)) for word in ("item", "terms", "quokka")] == [2, 1, 1]
    assert [sum(part in path for path in web.paths()) for part in ("/item", "/Terms", "/Edit")] == [2, 1, 0]
    rules.write_text("")
    assert siteseek.crawl()["state"] == "published"
    assert len(siteseek.find("item")) == 4


def test_translations_give_one_result(siteseek, web):
    both = '<link rel="alternate" hreflang="en" href="/leave"><link rel="alternate" hreflang="de" href="/urlaub">'
    web.add(
        {
            "/leave": page("Ask Okapi for leave.", head=both),
            "/urlaub": page("Urlaub gibt es bei Okapi.", head=both, lang="de"),
            "/en/zoo": page("An okapi lives here."),
            "/de/zoo": page("Hier lebt ein Okapi.", lang="de"),
        }
    )
    siteseek.site(web)
    siteseek.crawl()
    assert set(siteseek.find("okapi", web)) == {"/leave", "/en/zoo"}
    assert set(siteseek.find("okapi lang:de", web)) == {"/urlaub", "/de/zoo"}
