"""The admin pages through Flask's test client, with forms filled in as a browser would."""

from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser
from werkzeug.datastructures import MultiDict

from webui import create_app
from webui.admin.login.credentials import Vault

PASSWORD = "a password for the tests"


def with_password(installation):
    installation.tables["engine"]["data"] = "data"
    installation.save()
    Vault(installation.config).set_password(PASSWORD)
    return installation


def text_of(reply, selector="main"):
    return " ".join(" ".join(node.text() for node in LexborHTMLParser(reply.text).css(selector)).split())


def filled_in(form):
    """What a browser would send of this form if nobody touched it."""
    values = MultiDict()
    for node in form.css("input[name], textarea, select"):
        name, attributes = node.attributes["name"], node.attributes
        if node.tag == "select":
            option = node.css_first("option[selected]") or node.css_first("option")
            values.add(name, option.attributes.get("value", option.text()) or "")
        elif node.tag == "textarea":
            values.add(name, node.text().replace("\n", "\r\n"))
        elif attributes["type"] != "checkbox" or "checked" in attributes:
            values.add(name, (attributes.get("value") or "").replace("\n", "\r\n"))
    return values


class Admin:
    def __init__(self, installation):
        self.app = create_app(installation.path)
        self.client = self.app.test_client()

    def get(self, address):
        return self.client.get(address, follow_redirects=True)

    def log_in(self, password=PASSWORD, address="/admin/login", **options):
        return self.press(address, "Log in", {"password": password}, **options)

    def press(self, page, button, changes=(), **options):
        """Submit the form with this button. `page` is an address, or a reply that was loaded earlier."""
        page = self.get(page) if isinstance(page, str) else page
        forms = LexborHTMLParser(page.text).css("form")
        form, pressed = next(
            ((form, each) for form in forms for each in form.css("button") if each.text().strip() == button),
            (None, None),
        )
        assert form, f'No button "{button}" in: {text_of(page)}'
        values = filled_in(form)
        for name, value in dict(changes).items():
            assert any(node.attributes["name"] == name for node in form.css("[name]")), name
            values.setlist(name, value if isinstance(value, list) else [value])
        if name := pressed.attributes.get("name"):
            values[name] = ""
        address = urljoin(page.request.url, form.attributes.get("action") or "").partition("#")[0]
        options = {"follow_redirects": True, "headers": {"Referer": page.request.url}} | options
        return self.client.post(address, data=values, **options)


def logged_in(installation):
    admin = Admin(with_password(installation))
    assert admin.log_in().request.path == "/admin/"
    return admin
