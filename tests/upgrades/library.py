"""The sites behind the stored samples. A sample was made from editions 1 and 2, so leave those as they are.

Stored ids are made from URLs, so the sites need the same address every time. A proxy on loopback gives them one.
"""

import base64

from tests.support.pages import prose
from tests.support.pdfs import lines, pdf
from tests.support.web import Response, WebSite, anchors, file, moved, page

PUBLIC, STAFF = "http://library.test", "http://staff.test"
PASSWORD = "sample-password"
MENU = '<nav><a href="/">Front desk</a> <a href="/hours.html">Opening hours</a></nav>'
FOOT = "<footer>The town library, open to all since the flood.</footer>"


def serve(web: WebSite, edition: int) -> dict[str, str]:
    """Returns the environment in which a crawl finds the sites."""
    web.clear()
    web.update({PUBLIC + path: reply for path, reply in _public(edition).items()})
    web.update({STAFF + path: _behind_login(reply) for path, reply in _staff().items()})
    return {"http_proxy": web.url, "no_proxy": "127.0.0.1", "STAFF_PASSWORD": PASSWORD}


def _article(title, text, **options):
    return page(f"{MENU}<main><h1>{title}</h1><p>{text}</p><p>{prose(title, 12)}</p></main>{FOOT}", title, **options)


def _public(edition):
    dated = '<meta property="article:published_time" content="2021-03-04T00:00:00Z">'
    story = _article("Story time", "Puppets and picture books for children, every Saturday.", head=dated)
    pages = {
        "/hours.html": _article("Opening hours", "We open at nine." if edition == 1 else "We open at sunrise."),
        "/story.html": story,
        "/story-copy.html": story,
        "/fees.html": _article("Fees", "Borrowing books is free. Overdue books cost a penny a day."),
        "/rooms.html": _article("Rooms", "Book a quiet room, or the hall with its piano."),
        "/de.html": _article("Ausleihe", "Die Bücher können vier Wochen ausgeliehen werden.", lang="de"),
        "/rules.pdf": file(pdf(lines("Rules of the house", "No trumpets among the books.")), "application/pdf"),
        "/draft.html": _article("Draft", "Unfinished.", head='<meta name="robots" content="noindex">'),
        "/old-fees.html": moved("/fees.html"),
    }
    if edition >= 2:
        pages["/maps.html"] = _article("Maps", "The atlas collection is upstairs.")
    if edition >= 3:
        pages["/music.html"] = _article("Music", "Borrow a harpsichord.")
    home = _article("Town library", anchors(*pages, "/gone.html", "/private/", "/archive/"))
    return pages | {"/": home, "/robots.txt": file("User-agent: *\nDisallow: /private/\n")}


def _staff():
    return {
        "/": _article("Staff room", anchors("/pay.html")),
        "/pay.html": _article("Pay", "Salaries for those who shelve books are paid monthly."),
        "/hours.html": _article("Shifts", "The early shift unlocks the doors."),
    }


def _behind_login(reply):
    login = "Basic " + base64.b64encode(f"crawler:{PASSWORD}".encode()).decode()
    refusal = Response(b"Who are you?", 401, {"WWW-Authenticate": "Basic"})
    return lambda seen: reply if seen.headers["Authorization"] == login else refusal
