import pytest
import urllib3

from tests.support.meaning import SERVICES, Town
from tests.support.supervised import Background, eventually, is_alive
from tests.support.web import page

pytestmark = pytest.mark.slow


def test_a_crawl_waits_for_its_vectors_and_a_server_finishes_what_is_left(tmp_path, engine, web):
    town = Town(tmp_path, engine)
    town.tables["engine"]["data"] = "data"
    town.site(web)
    web["/"] = page("".join(f'<a href="/{name}">{name}</a>' for name in SERVICES))
    for name, (title, text) in SERVICES.items():
        web[f"/{name}"] = page(f"<p>{text}</p>", title=title)
    town.crawl("--no-wait")
    assert town.json("status")[0]["vectors"] == {"state": "waiting", "done": 0, "pages": 5, "passages": 0}
    said = town.run("crawl").stderr
    assert said.index("Searchable by words") < said.index("Searchable by meaning")
    assert "main: searchable by meaning" in town.run("status").stdout

    web["/salt"] = page("<p>Book a court by the hour. Rackets and balls are for hire.</p>", title="Tennis")
    town.json("refresh", web.url + "/salt")
    with Background(town, "serve", "--port", "0") as server:
        url = server.wait_for(r"Search page: (\S+)/search")[1]

        def titles():
            reply = urllib3.request("GET", f"{url}/api/search?q=racquet+sports", timeout=60).json()
            return [hit["title"] for hit in reply["hits"]]

        assert eventually(titles, lambda: server.output) == ["Tennis"]
        children = server.children()
    eventually(lambda: not any(map(is_alive, children)))
