"""What the server does is never taken for a rule of the owner's."""

from tests.support.certificates import self_signed
from tests.support.sample_sites import TREES, arboretum
from tests.support.web import file, moved, page


def test_a_start_that_stops_redirecting_to_its_twin_is_held(siteseek, web, new_web, tmp_path):
    secure = new_web(tls=self_signed(tmp_path))
    arboretum(secure)
    web["/"] = moved(secure.url + "/")
    siteseek.site(web, ca_file="certificate.pem")
    assert siteseek.crawl()["pages"] == len(TREES) + 1
    web["/"] = page("Your new web server works.")
    assert siteseek.crawl()["state"] == "held"


def test_a_sitemap_that_vanishes_is_held_and_one_that_is_turned_off_is_not(siteseek, web):
    web.update({f"/docs/{tree}": page(f"The {tree}") for tree in ("", *TREES)})
    web["/robots.txt"] = file("Sitemap: /map.txt.gz")
    web["/map.txt.gz"] = file("\n".join(f"{web.url}/docs/{tree}" for tree in TREES))
    siteseek.site(web.url + "/docs/")
    assert siteseek.crawl()["pages"] == len(TREES) + 1
    del web["/robots.txt"]
    assert siteseek.crawl()["state"] == "held"
    siteseek.site(web.url + "/docs/", sitemaps=False)
    assert siteseek.crawl()["state"] == "published"
