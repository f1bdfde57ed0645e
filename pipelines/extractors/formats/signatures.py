"""What the bytes of a file say that it is."""

import io
import re
import zipfile

from w3lib.encoding import read_bom

HEAD_BYTES = 4096

_PDF_START = re.compile(rb"(?:\xef\xbb\xbf)?[\s\0]*%PDF-\d\.\d+\s*(?:[%\x80-\xff]|\d+\s+\d+\s+obj|[\d\s]*\Z)")
_PDF_END = re.compile(rb"startxref\s+\d+\s+%%EOF[\s\0]*\Z")
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf\d?\s*[\\{]")
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_IMAGES = {
    b"\x89PNG\r\n": "png",
    b"\xff\xd8\xff": "jpg",
    b"GIF87a": "gif",
    b"GIF89a": "gif",
    b"II*\0": "tiff",
    b"MM\0*": "tiff",
}
_OLE_STREAMS = {
    "worddocument": "doc",
    "workbook": "xls",
    "book": "xls",
    "powerpoint document": "ppt",
    "encryptedpackage": "encrypted",
    "__properties_version1.0": "msg",
}
_OOXML_PARTS = {"word/document.xml": "docx", "ppt/slides/": "pptx", "xl/workbook.xml": "xlsx"}
_OWN_MEDIA_TYPE = re.compile(rb"application/(?:vnd\.oasis\.opendocument\.(text|spreadsheet|presentation)|(epub)\+zip)")
_OWN_TYPES = {b"text": "odt", b"spreadsheet": "ods", b"presentation": "odp", b"epub": "epub"}

_PROLOGUE = r"(?:\s++|<\?[^>]*+>|<!--.*?-->)*+"
_WHOLE_PAGE = re.compile(_PROLOGUE + r"(?:<!doctype\s+html|<(?:html|head)(?:\s[^>]*+)?>\s*<)", re.I | re.S)
_PAGE_PART = re.compile(
    _PROLOGUE + r"<(?:html|head|body|title|meta|link|script|style|div|p|h[1-6]|table|a|b|br|ul|ol|span|center|font|"
    r"form|main|header|nav|section|article|frameset|iframe|img|pre)(?!> \w)[\s/>].*?</\w+>",
    re.I | re.S,
)
_XML_ROOT = re.compile(_PROLOGUE + r"<([\w:]+)\s", re.S)
_WEB_ARCHIVE = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?Content-Type: *multipart/related", re.I)
_CONTROLS = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")


def by_signature(body: bytes) -> str:
    """The type of a file that declares it; "zip", "ole" or "encrypted" for a container that does not; else empty."""
    if _PDF_START.match(body) or (b"%PDF-" in body[:1024] and _PDF_END.search(body[-1024:])):
        return "pdf"  # Viewers accept stray output of a script before the header.
    if body.startswith(b"PK\x03\x04"):
        return _in_zip(body)
    if body.startswith(_OLE):
        return _in_ole(body)
    if _RTF.match(body):
        return "rtf"
    if root := xml_root(body):
        return _declared_type(body[: 4 * HEAD_BYTES]) if root == "office:document" else _in_xml(root, head_of(body))
    return next((type_ for start, type_ in _IMAGES.items() if body.startswith(start)), "")


def head_of(body: bytes) -> str:
    """The start of a file, good for finding ASCII in it."""
    encoding, mark = read_bom(body)
    return body[len(mark or b"") : HEAD_BYTES].decode(encoding or "latin-1", "ignore")


def xml_root(body: bytes) -> str:
    """The name of the first element, if the file starts with one."""
    found = _XML_ROOT.match(head_of(body))
    return found[1] if found else ""


def is_web_archive(body: bytes) -> bool:
    return _WEB_ARCHIVE.match(body, 0, HEAD_BYTES) is not None


def is_binary(head: str) -> bool:
    """Text has a stray control character at most. A tenth of compressed data is such characters."""
    return len(_CONTROLS.findall(head)) > 1 + len(head) // 50


def is_whole_page(head: str) -> bool:
    return _WHOLE_PAGE.match(head) is not None


def starts_like_page(head: str) -> bool:
    return _PAGE_PART.match(head) is not None


def _declared_type(text: bytes) -> str:
    declared = _OWN_MEDIA_TYPE.search(text)
    return _OWN_TYPES[declared[1] or declared[2]] if declared else ""


def _in_xml(root: str, head: str) -> str:
    if root.endswith("Workbook") and "urn:schemas-microsoft-com:office:spreadsheet" in head:
        return "xls"
    return "doc" if root.endswith(":wordDocument") or 'progid="Word.Document"' in head else ""


def _in_zip(body: bytes) -> str:
    if body[30:38] == b"mimetype" and (declared := _declared_type(body[38:160])):
        return declared
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            names = {name.lower().replace("\\", "/") for name in archive.namelist()}
            if "mimetype" in names:
                with archive.open("mimetype") as stream:
                    return _declared_type(stream.read(100)) or "zip"
    except Exception:  # The reader of a damaged document gives the reason. Each part starts with its name.
        parts = (type_ for part, type_ in _OOXML_PARTS.items() if part.encode() in body)
        return next(parts, "zip")
    if "[content_types].xml" in names:
        for part, type_ in _OOXML_PARTS.items():
            if any(name.startswith(part.partition("/")[0] + "/") for name in names):
                return type_
    return "epub" if "meta-inf/container.xml" in names else "zip"


def _in_ole(body: bytes) -> str:
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(body)) as container:
            names = {entry.name.lower() for entry in container.root.kids}
    except Exception:  # as for a damaged archive
        return "ole"
    return next((type_ for name, type_ in _OLE_STREAMS.items() if name in names), "ole")
