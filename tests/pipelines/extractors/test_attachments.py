"""A mail's people, and the files attached to mails and PDFs."""

import base64
import time
from email.message import EmailMessage

import pytest

from pipelines.extractors import attachments
from pipelines.extractors.text import delimited
from tests.support.documents import docx, paragraph, read, texts
from tests.support.pdfs import lines, pdf


def mail(body, subject="Rota", **files):
    """A file's name has an underscore for its dot."""
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(body)
    for name, data in files.items():
        if isinstance(data, EmailMessage):
            message.add_attachment(data)
        else:
            message.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return message


def read_mail(message, **keys):
    return read(message.as_bytes(), "a.eml", **keys)


def test_sender_and_recipients_are_text_but_blind_copies_are_not():
    headers = "From: =?utf-8?q?Zo=C3=AB?= <z@a.example>\nTo: Müller, Al <al@\nCc: c@a.example\nBcc: b@a.example\n"
    expected = ["hello", "From: Zoë <z@a.example>", "To: Müller, Al <al@", "Cc: c@a.example"]
    assert texts(read(headers + "Date: never\n\nhello", "a.eml")) == expected


def test_attachments_and_forwarded_mails_stand_under_their_names():
    forwarded = mail("earlier", "Boots", sizes_docx=docx(paragraph("wellington")))
    content = read_mail(mail("see below", plan_pdf=pdf(lines("narwhal")), old=forwarded))
    assert texts(content) == ["see below", "plan.pdf", "narwhal", "Boots", "earlier", "sizes.docx", "wellington"]
    assert (content.blocks[2].heading, content.blocks[2].anchor) == ("plan.pdf", "")
    assert (content.title, content.note) == ("Rota", "")


def test_one_of_two_alternatives_is_read_and_its_pictures_are_not():
    message = mail("plain")
    message.add_alternative("<p>rich</p>", subtype="html")
    message.get_payload()[1].add_related(b"GIF89a", "image", "gif", cid="<1>", filename="a.gif", disposition="inline")
    message.add_attachment("<p>attached page</p>", subtype="html", filename="page.html")
    assert texts(read_mail(message)) == ["rich", "page.html", "attached page"]


def test_a_forwarded_mail_in_base64():
    inner = base64.encodebytes(mail("earlier", "Boots").as_bytes()).decode()
    outer = f"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n{inner}"
    assert texts(read(outer, "a.eml")) == ["Boots", "earlier"]


def test_a_bad_attachment_costs_only_itself():
    files = {"cut_docx": docx("")[:200], "shut_pdf": pdf(lines("x"), password="p"), "big_txt": b"big " * 5000}
    content = read_mail(mail("body", **files, odd_bin=bytes(range(256)), good_txt=b"kept"), max_megabytes=0.01)
    assert texts(content) == ["body", "cut.docx", "shut.pdf", "big.txt", "odd.bin", "good.txt", "kept"]
    assert all(word in content.note for word in ("cut.docx", "password", "max_megabytes")) and "odd" not in content.note


def test_an_attachment_whose_reader_hangs_costs_only_itself(monkeypatch):
    monkeypatch.setattr(delimited, "extract_csv", lambda *_: time.sleep(60))
    content = read_mail(mail("body", slow_csv=b"a,b", good_txt=b"kept"), extract_seconds=3)
    assert texts(content)[-1] == "kept" and "slow.csv" in content.note


def test_a_type_that_is_turned_off_stays_out_at_any_depth_and_under_any_name():
    secret = pdf(lines("salaries"))
    content = read_mail(mail("body", a_txt=secret, old=mail("inner", b_pdf=secret)), exclude_types=["pdf"])
    assert "inner" in texts(content) and "salaries" not in texts(content)


def test_a_private_key_stays_out():
    label = "PRIVATE KEY-----\n"
    key = f"-----BEGIN {label}{'c2VjcmV0' * 8}\n-----END {label}"
    content = read_mail(mail("body", notes_txt=key.encode("utf-16"), old=mail("inner", key=key.encode())))
    assert "inner" in texts(content) and "c2VjcmV0" not in " ".join(texts(content)) and "private key" in content.note


def test_limits_on_nesting_and_on_the_total():
    message = mail("level 0")
    for level in range(1, attachments.MAX_DEPTH + 2):
        message = mail(f"level {level}", inner=message)
    content = read_mail(message)
    assert "level 1" in texts(content) and "level 0" not in texts(content) and "nested more than" in content.note
    content = read_mail(mail("body", a_txt=b"one " * 200, b_txt=b"two " * 200), unpacked_megabytes=0.001)
    assert "one one" in texts(content)[2] and texts(content)[3:] == ["b.txt"] and "unpacked_megabytes" in content.note


@pytest.mark.parametrize("reader", ["pdfium", "pdfplumber"])
def test_the_files_of_a_portfolio_and_those_pinned_to_a_page(reader):
    def embedded(name, data, number):
        stream = f"<< /Type /EmbeddedFile /Length {len(data)} >>\nstream\n{data.decode('latin-1')}\nendstream"
        return [f"<< /Type /Filespec /F ({name}) /EF << /F {number + 1} 0 R >> >>", stream]

    more = [*embedded("plan.pdf", pdf(lines("narwhal")), 7), *embedded("costs.csv", b"boots,12", 9)]
    catalog = "/Collection << >> /Names << /EmbeddedFiles << /Names [(a) 7 0 R (b) << /F (lost.txt) >>] >> >>"
    pinned = "/Annots [<< /Subtype /FileAttachment /Rect [0 0 9 9] /FS 9 0 R >>]"
    content = read(pdf(lines("cover"), catalog=catalog, page_keys=pinned, more=more), pdf_reader=reader)
    assert texts(content) == ["cover", "plan.pdf", "narwhal", "lost.txt", "costs.csv", "boots 12"]
    assert [content.blocks[n].anchor for n in (2, 5)] == ["", "page=1"] and "lost.txt" in content.note
