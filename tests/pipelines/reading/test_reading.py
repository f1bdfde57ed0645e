from catalog.content import unpack
from pipelines.extractors.base import Source
from pipelines.reading import reply
from sites.site import Site


def read(markup, url="https://a.example/x"):
    return reply.read(reply.Task(source=Source(url, markup.encode(), "text/html; charset=utf-8")), Site(start=url))


def test_text_past_the_limit_is_cut_and_its_links_are_kept(monkeypatch):
    monkeypatch.setattr(reply, "MAX_TEXT_BYTES", 13)
    found = read("<p>alder</p><p>érable été</p><p><a href=/y>birch</a></p>")
    assert [block.text for block in unpack(found.packed).blocks] == ["alder", "érabl"]
    assert "Only its first" in found.note and found.links == ["https://a.example/y"]


def test_only_a_prompt_refresh_to_another_page_is_a_redirect():
    def redirect(content):
        return read(f'<meta http-equiv="refresh" content="{content}"><p>text</p>').redirect

    assert [redirect(each) for each in ("0; url=/y", "900; url=/y", "5; url=/x", "5")] == [
        "https://a.example/y",
        "",
        "",
        "",
    ]


def test_a_link_is_followed_if_any_link_to_its_target_is():
    found = read("<a rel=nofollow href=/y>1</a> <a href=/y>2</a> <a rel=nofollow href=/z>3</a>")
    assert (found.links, found.nofollow_links) == (["https://a.example/y"], ["https://a.example/z"])
