"""Who gets in: the guard before every admin route, logging in and out, and changing the password."""

import logging
import re

from flask import Blueprint, abort, current_app, flash, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from sites.config import MAX_BYTES
from sites.errors import ConfigError, SiteseekError
from webui.admin.layout import page, see
from webui.admin.login.credentials import Vault
from webui.admin.login.sessions import LOGIN, SIGN_IN, has_form_token, is_logged_in, opens_admin
from webui.identity.proxy import Client
from webui.identity.sso.sign_ins import SignIns
from webui.serving.context import current
from webui.serving.rate_limit import RateLimit, TooFast
from webui.visitor import signing_in

log = logging.getLogger(__name__)
blueprint = Blueprint("access", __name__)

ATTEMPTS_PER_MINUTE = 5  # from one address
ALL_ATTEMPTS_PER_MINUTE = 60  # from all other machines together
LOGIN_ENDPOINT = "admin.access.login"
TOKEN_ENDPOINT = "admin.catalogs.receive"  # it checks a token of its own


def guard() -> ResponseReturnValue | None:
    """Runs before every admin route, so that a new one is closed without doing anything."""
    if not current().config.admin.enabled:
        abort(404)
    if request.endpoint in (LOGIN_ENDPOINT, TOKEN_ENDPOINT):
        return None
    if not is_logged_in():
        wanted = request.script_root + request.full_path.rstrip("?") if request.method == "GET" else None
        return see(LOGIN_ENDPOINT, next=None if request.endpoint == "admin.library.index" else wanted)
    request.max_form_memory_size = 2 * MAX_BYTES
    if request.method not in ("GET", "HEAD", "OPTIONS") and not has_form_token():
        abort(400, "This form is from an earlier login, or from another site. Nothing was changed. Load it again.")
    return None


def own_page(address: str) -> str:
    """The address if it is one of the admin pages, else the first of them."""
    home = url_for("admin.library.index")
    path = address.partition("?")[0]
    is_plain = re.fullmatch(r"[\w/.-]*", path, re.ASCII) and ".." not in path and address.isprintable()
    return address if is_plain and path.startswith(home) else home


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    vault, wanted = Vault(current().config), own_page(request.args.get("next", ""))
    config, sign_in = current().config, current().sign_in
    if request.method != "POST" and sign_in and opens_admin(config, sign_in) and not is_logged_in():
        return _begin_by_sign_in(vault, sign_in.key, wanted)
    if not config.admin.password:
        return redirect(wanted) if is_logged_in() else (page("login.html"), 403 if request.method == "POST" else 200)
    if not _has_password(vault):
        return page("login.html", locked=True), 503
    if request.method != "POST":
        return redirect(wanted) if is_logged_in() else page("login.html")
    if not has_form_token():
        return page("login.html", problem="This form has expired, or cookies are blocked. Try again."), 400
    try:
        _spend_attempt()
    except TooFast as error:
        problem = f"Too many attempts. Try again in {error.wait} seconds."
        return page("login.html", problem=problem), 429, {"Retry-After": str(error.wait)}
    if not _begin(vault, request.form.get("password", "")):
        return page("login.html", problem="That is not the password."), 401
    return redirect(wanted, 303)


@blueprint.post("/logout")
def logout() -> ResponseReturnValue:
    """A sign-in that would lead straight back in ends too."""
    context, sign_in = current(), current().sign_in
    Vault(context.config).log_out(session.get(LOGIN, ""))
    SignIns(context.config).end(session.get(SIGN_IN, ""))
    was_sign_in = SIGN_IN in session
    session.clear()
    return signing_in.end_sign_in() if was_sign_in or opens_admin(context.config, sign_in) else see(LOGIN_ENDPOINT)


@blueprint.route("/password", methods=["GET", "POST"])
def password() -> ResponseReturnValue:
    if not current().config.admin.password:
        abort(404, "The password is turned off, by `admin.password`.")
    if request.method != "POST":
        return page("password.html", errors={})
    vault, new = Vault(current().config), request.form.get("new", "")
    _spend_attempt()
    if not vault.accepts(request.form.get("present", "")):
        return page("password.html", errors={"present": "That is not the password."}), 400
    if new != request.form.get("again"):
        return page("password.html", errors={"again": "The two new passwords differ."}), 400
    try:
        vault.set_password(new)
    except ConfigError as error:
        return page("password.html", errors={"new": str(error)}), 400
    _begin(vault, new)
    flash("The password is changed, and every other login has ended.")
    return see(".password")


def _has_password(vault: Vault) -> bool:
    try:
        return vault.read() is not None
    except SiteseekError as error:
        log.error("%s", error)
        return False


def _begin_by_sign_in(vault: Vault, key: str, wanted: str) -> ResponseReturnValue:
    if not vault.read():  # the key that signs the cookie is made with the first password
        vault.ensure_password()
        return redirect(url_for(LOGIN_ENDPOINT, next=wanted))
    session.clear()
    session[SIGN_IN] = key
    return redirect(wanted)


def _begin(vault: Vault, password: str) -> bool:
    if login := vault.log_in(password):
        session.clear()
        session[LOGIN] = login
    return bool(login)


def _spend_attempt() -> None:
    """Loopback is counted too. It is spared the common limit, so that strangers cannot lock the owner out."""
    each, common = current_app.extensions.setdefault("siteseek.attempts", (RateLimit(), RateLimit()))
    client = current().client
    each.spend(Client(client.address, local=False, proxy_trusted=False), ATTEMPTS_PER_MINUTE)
    common.spend(Client("", client.local, proxy_trusted=False), ALL_ATTEMPTS_PER_MINUTE)
