"""URLs that yield nothing are sampled and then skipped, and no page is lost by it."""

import json
from collections import Counter

from tests.support.articles import NAMES, NOINDEX, add_articles
from tests.support.web import Response, anchors, file, moved, page


def asked(web, part):
    return sum(part in path for path in web.paths())


def test_views_that_yield_nothing_are_sampled_skipped_and_explained(siteseek, web):
    def views(number, name):
        feed = f'<link rel="alternate" type="application/rss+xml" href="/post/{name}/comments.rss">'
        web[f"/post/{name}/comments.rss"] = file(f"<rss><item><link>{web.url}/post/{name}#c1</link></item></rss>")
        web[f"/do?topic={name}&view=history"] = page(anchors("/", f"/post/{name}", "/help"), head=NOINDEX)
        web[f"/post/{name}/edit"] = moved(f"/login?next=/post/{name}/edit", 302)
        web[f"/login?next=/post/{name}/edit"] = page("Who are you?", head=NOINDEX)
        web[f"/flag/{7 * number}"] = Response(b"Members only", 403)
        return feed + anchors(f"/do?topic={name}&amp;view=history", f"/post/{name}/edit", f"/flag/{7 * number}")

    articles = add_articles(web, views)
    web["/help"] = page("Linked from every history, and from nowhere else")
    siteseek.site(web)

    for state in ("published", "unchanged"):
        web.seen.clear()
        assert siteseek.crawl()["state"] == state
        assert siteseek.paths(web) == articles | {"/help"}
        for part in ("comments.rss", "view=history", "/login"):
            assert 6 <= asked(web, part) <= 20, part
        assert 30 <= asked(web, "/flag/") <= 45

    skipped = next(path for name in NAMES if (path := f"/do?topic={name}&view=history") not in web.paths())
    answer = siteseek.why(web.url + skipped)
    assert answer.outcome == "excluded" and "/do?topic=*&view=history" in answer.detail and answer.linked_from
    (status,) = siteseek.json("status")
    counts = {each["shape"].partition("/")[2]: each["urls"] for each in status["skipped"]}
    assert counts["post/*/comments.rss"] == len(NAMES) - asked(web, "comments.rss")
    assert counts["flag/#"] == len(NAMES) - asked(web, "/flag/")
    (report,) = siteseek.json("report")
    assert len(report["fruitless"]) == len(counts) == 4 and not report["skipped"]

    siteseek.site(web, fruitless_after=0)
    web.seen.clear()
    siteseek.crawl()
    assert asked(web, "view=history") == len(NAMES)


def test_permalinks_that_repeat_their_page_are_skipped_and_a_late_second_page_is_not(siteseek, web):
    def views(number, name):
        return anchors(f"/post/{name}?reply={100 + number}", f"/post/{name}?page={2 if name == NAMES[-1] else 1}")

    articles = add_articles(web, views)
    for number, name in enumerate(NAMES):
        web[f"/post/{name}?reply={100 + number}"] = web[f"/post/{name}?page=1"] = web[f"/post/{name}"]
    web[second := f"/post/{NAMES[-1]}?page=2"] = page("The rest of a long thread", title="Later replies")
    siteseek.site(web)

    for _ in range(2):
        web.seen.clear()
        siteseek.crawl()
        assert siteseek.paths(web) == articles | {second}
        assert 12 <= asked(web, "?reply=") <= 30


def test_whatever_leads_to_a_page_is_followed(siteseek, web):
    """Each kind of URL here is no page itself, and is the only way to some."""
    hidden = set()

    def only_here(path):
        hidden.add(path)
        web[path] = page(f"All about {path.replace('/', ' ')}", title=path)
        return path

    def views(number, name):
        late = number >= len(NAMES) - 3
        web[f"/post/{name}/files"] = page(anchors(only_here(f"/attached/{name}")), head=NOINDEX)
        web[f"/post/{name}?get=original"] = moved(only_here(f"/original/{name}"), 302)
        web[f"/node/{number}"] = moved(only_here(f"/late/{name}") if late else f"/post/{NAMES[0]}")
        related = [only_here(f"/related/{name}")] if late else [f"/post/{NAMES[number - n]}" for n in (1, 2, 3, 4)]
        web[f"/post/{name}?page=2"] = page(anchors(*related), head=NOINDEX)
        return anchors(f"/post/{name}/files", f"/post/{name}?get=original", f"/node/{number}", f"/post/{name}?page=2")

    articles = add_articles(web, views, home=anchors("/members?from=0"))
    for number in range(60):  # only its last page has anything new
        onward = f"/members?from={number + 1}" if number < 59 else only_here("/newest-member")
        web[f"/members?from={number}"] = page(f"{NAMES[number]} {anchors(onward)}", head=NOINDEX)
    siteseek.site(web)
    siteseek.crawl()
    assert siteseek.paths(web) == articles | hidden


def test_one_page_of_a_shape_brings_back_all_that_were_skipped(siteseek, web):
    def views(_, name):
        web[f"/post/{name}/reviews"] = page("No reviews yet", head=NOINDEX)
        return anchors(f"/post/{name}/reviews")

    articles = add_articles(web, views)
    siteseek.site(web)
    siteseek.crawl()
    listed, *others = [path for name in NAMES if (path := f"/post/{name}/reviews") not in web.paths()][-4:]
    web.update({path: page(f"Five stars for {path.split('/')[2]}", title=path) for path in (listed, *others)})
    web["/sitemap.xml"] = file(f"<urlset><url><loc>{web.url}{listed}</loc></url></urlset>")

    web.seen.clear()
    siteseek.crawl()
    assert siteseek.paths(web) == articles | {listed, *others}
    assert max(Counter(web.paths()).values()) == 1
    assert siteseek.json("status")[0]["skipped"] == []


def test_the_preset_of_recognised_software_is_applied_and_named(siteseek, web):
    made_with = '<meta name="generator" content="MediaWiki 1.39.1"/>'
    web["/"] = page(anchors("/wiki/Otters", "/w/index.php?title=Otters&amp;action=edit"), head=made_with)
    web["/wiki/Otters"] = page("Otters " + anchors("/wiki/Special:Random", "/shop.php?action=list"), head=made_with)
    web["/shop.php?action=list"] = page("Another program on the same host")
    siteseek.site(web)

    for _ in range(2):  # the second time, no page is read
        siteseek.crawl()
        assert siteseek.paths(web) == {"/", "/wiki/Otters", "/shop.php?action=list"}
        assert not asked(web, "action=edit") and not asked(web, "Special:")
        assert "applied the mediawiki preset" in siteseek.run("status").stdout
    assert "mediawiki preset (special pages)" in siteseek.why(web.url + "/wiki/Special:Random").detail
    assert '"presets": ["mediawiki"]' in json.dumps(siteseek.json("status"))


def test_why_names_the_limits_on_redirects_and_nested_sitemaps(siteseek, web):
    web["/"] = page("Home " + anchors("/step/0"))
    web.update({f"/step/{n}": moved(f"/step/{n + 1}") for n in range(30)})
    web["/robots.txt"] = file(f"Sitemap: {web.url}/map0.xml")
    index = "<sitemapindex><sitemap><loc>/map{}.xml</loc></sitemap></sitemapindex>"
    web.update({f"/map{n}.xml": file(index.format(n + 1)) for n in range(10)})
    siteseek.site(web)
    siteseek.crawl()

    assert "/step/20" in web.paths() and "/map5.xml" in web.paths()
    step, sitemap = siteseek.why(web.url + "/step/21"), siteseek.why(web.url + "/map6.xml")
    assert step.outcome == sitemap.outcome == "excluded"
    assert "more than 20 redirects" in step.detail and "within more than 5 others" in sitemap.detail
    assert "20 redirects" in siteseek.why(web.url + "/step/0").detail


def test_what_is_served_decides_whether_a_name_is_that_of_a_file(siteseek, web):
    pages = ["/wiki/Otters", "/wiki/Node.js", "/wiki/File:Otter.jpg", "/tools/three.js", "/wiki/Tar.gz"]
    photos = [f"/gallery/{name}.jpg" for name in NAMES]
    web.add({path: page(f"A page on {name}", title=name) for path, name in zip(pages, NAMES, strict=False)})
    web["/wiki/Otters"] = page("Otters " + anchors("/static/logo.png", "/gallery/about", *photos))
    web.update(dict.fromkeys(photos, file(b"\xff\xd8\xff" * 100, "image/jpeg")))
    siteseek.site(web)
    siteseek.crawl()

    assert siteseek.paths(web) == {"/", *pages}
    assert not asked(web, "logo.png") and asked(web, "/gallery/") <= 15
    assert set(siteseek.outcomes(web, "/static/logo.png", *photos[:5], photos[-1]).values()) == {"excluded"}
