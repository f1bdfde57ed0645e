"""The formats that the optional textract package adds."""

import functools
import importlib.util
import os
import tempfile
from pathlib import Path

from catalog.content import Content
from pipelines.extractors import tesseract
from pipelines.extractors.base import Format, Source
from pipelines.extractors.blocks import Outline
from sites.site import Site


def formats(images: bool) -> list[Format]:
    if importlib.util.find_spec("textract") is None:
        return []
    found = [Format("msg", _read_outlook_message, ("msg",), ("application/vnd.ms-outlook",))]
    if images:
        found += [
            Format("png", functools.partial(_read_image, "png"), ("png",), ("image/png",)),
            Format("jpg", functools.partial(_read_image, "jpg"), ("jpg", "jpeg"), ("image/jpeg",)),
            Format("gif", functools.partial(_read_image, "gif"), ("gif",), ("image/gif",)),
            Format("tiff", functools.partial(_read_image, "tiff"), ("tiff", "tif"), ("image/tiff",)),
        ]
    return found


def _read_outlook_message(source: Source, site: Site) -> Content:
    subject, _, body = _text("msg", source).partition("\n\n")
    content = _content("msg", body)
    content.title = subject
    return content


def _read_image(type_: str, source: Source, site: Site) -> Content:
    if obstacle := tesseract.obstacle(site):
        return Content(type_, note=f"It is an image, and {obstacle}")
    os.environ.update(tesseract.ENVIRONMENT)
    return _content(type_, _text(type_, source, language=tesseract.languages(site)))


def _text(type_: str, source: Source, **options: str) -> str:
    import textract

    # textract hands the path to other programs, so no part of it comes from the crawled site.
    with tempfile.TemporaryDirectory(prefix="siteseek-") as folder:
        path = Path(folder, f"file.{type_}")
        path.write_bytes(source.body)
        return str(textract.process(str(path), **options).decode())


def _content(type_: str, text: str) -> Content:
    outline = Outline()
    outline.add_paragraphs(text)
    return outline.content(type_)
