"""Documents in a whole crawl."""

import os
from pathlib import Path

from tests.support import readers
from tests.support.pdfs import lines, pdf, scan
from tests.support.web import file

ROOT = Path(__file__).parents[3]


def install_reader(siteseek, tmp_path):
    """Returns a function that lists the files that the reader was given so far."""
    readers.install(tmp_path / "packages", order="tests.support.readers:ORDER")
    log = tmp_path / "calls.log"
    siteseek.env |= {"PYTHONPATH": os.pathsep.join([str(tmp_path / "packages"), str(ROOT)]), "READER_LOG": str(log)}
    return lambda: sorted(log.read_text().split())


def test_an_unchanged_document_is_extracted_once(siteseek, web, tmp_path):
    calls = install_reader(siteseek, tmp_path)
    web.add({"/same.order": file("quokka"), "/edited.order": file("narwhal"), "/crash.order": file("crash")})
    siteseek.site(web)
    siteseek.crawl()
    web["/edited.order"] = file("serval")
    siteseek.crawl()
    # A server that sends no validators sends every file again.
    web.etags = False
    siteseek.crawl()
    assert calls() == ["crash.order", "edited.order", "edited.order", "same.order"]
    assert (siteseek.find("quokka", web), siteseek.find("serval", web)) == (["/same.order"], ["/edited.order"])


def test_a_bad_document_costs_itself_alone_and_gets_a_reason(siteseek, web, tmp_path):
    install_reader(siteseek, tmp_path)
    good = {f"/{number}.pdf": file(pdf(lines(f"report {number}")), "application/pdf") for number in range(20)}
    bad = {
        "/hang.order": (b"hang", "unreadable", "extract_seconds"),
        "/crash.order": (b"crash", "unreadable", "crashed"),
        "/cut.pdf": (pdf(lines("tapir"))[:60], "unreadable", "cut short"),
        "/locked.pdf": (pdf(lines("secret"), password="sesame"), "locked", "password"),
        "/scan.pdf": (scan(lines("picture")), "indexed", "ocr = true"),
    }
    web.add({path: file(body) for path, (body, _, _) in bad.items()} | good | {"/off.xlsx": file("never fetched")})
    siteseek.site(web, extract_seconds=5, exclude_types=["xlsx"])
    assert siteseek.crawl()["state"] == "published"
    assert siteseek.paths(web) == {"/", "/scan.pdf", *good}
    assert "/off.xlsx" not in web.paths()
    for path, (_, outcome, reason) in bad.items():
        answer = siteseek.json("why", web.url + path)
        assert answer["outcome"] == outcome and reason in answer["detail"], answer
