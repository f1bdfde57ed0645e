"""Extractors from other packages."""

import io
import shutil
import tomllib
from pathlib import Path

import pytest

from pipelines.extractors import document_extensions, readers_fingerprint
from pipelines.extractors.base import Unsupported
from pipelines.extractors.formats import registry
from tests.support import readers
from tests.support.documents import read, site, texts
from tests.support.pdfs import lines, pdf

EXAMPLE = Path(__file__).parents[3] / "examples" / "subtitle-extractor"
SUBTITLES = "WEBVTT\r\n\r\n1\r\n00:01:02.000 --> 00:01:04.000\r\n<v Host>Fish &amp;\r\nchips\r\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def forget():
        registry._plug_ins.cache_clear()
        registry._formats.cache_clear()

    def install(**entry_points):
        readers.install(tmp_path, **entry_points)
        monkeypatch.syspath_prepend(tmp_path)
        forget()

    yield install
    forget()


def test_the_example_package_adds_its_format(install, monkeypatch):
    with pytest.raises(Unsupported):
        read(SUBTITLES, "talk.vtt", "text/vtt")
    monkeypatch.syspath_prepend(EXAMPLE)
    install(**tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]["siteseek.extractors"])
    content = read(SUBTITLES, "get?id=1", "text/html")
    assert (content.type, texts(content), content.blocks[0].heading) == ("vtt", ["Fish & chips"], "00:01:02")
    assert "vtt" in document_extensions(site())
    with pytest.raises(Unsupported, match="turned off"):
        read(SUBTITLES, exclude_types=["vtt"])


def test_installing_or_upgrading_a_plug_in_changes_the_fingerprint(install):
    seen = {readers_fingerprint(site())}
    for version in ("1.0", "1.1", "1.1"):
        install(version=version, order="tests.support.readers:ORDER")
        seen.add(readers_fingerprint(site()))
    assert len(seen) == 3


def test_what_a_plug_in_returns_is_tidied(install):
    install(untidy="tests.support.readers:UNTIDY")
    content = read("UNTIDY")
    assert (content.title, texts(content)) == ("", ["two lines"])


def test_a_broken_plug_in_is_named_and_left_out(install, caplog):
    install(missing="no_such_module:FORMAT", wrong="os:getpid")
    assert texts(read("words", "a.txt")) == ["words"]
    assert "no_such_module:FORMAT" in caplog.text and "os:getpid" in caplog.text


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
def test_textract_reads_images_for_a_site_that_asks():
    pytest.importorskip("textract")
    import pypdfium2

    image = io.BytesIO()
    pypdfium2.PdfDocument(pdf(lines("Annual leave", size=20)))[0].render(scale=2).to_pil().save(image, "PNG")
    assert texts(read(image.getvalue(), ocr_images=True)) == ["Annual leave"]
    assert document_extensions(site(ocr_images=True)) - document_extensions(site()) >= {"png", "jpeg"}
    with pytest.raises(Unsupported):
        read(image.getvalue())
