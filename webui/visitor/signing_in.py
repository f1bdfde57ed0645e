"""The pages of single sign-on. What a sign-in needs while the browser is at the provider waits in a cookie."""

import base64
import logging
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import msgspec
from flask import Blueprint, Response, abort, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from sites.errors import SiteseekError
from sites.settings.web import origin_of
from webui.identity.sso.sign_ins import COOKIE, SignIns
from webui.searches.lookups import Scope
from webui.serving.context import TOKEN_COOKIE, current
from webui.serving.cookies import set_cookie
from webui.serving.headers import never_stored
from webui.visitor.templating import page_url, render_page

if TYPE_CHECKING:
    from webui.identity.sso.provider import Provider

log = logging.getLogger(__name__)
blueprint = Blueprint("sso", __name__, url_prefix="/sso")

FLOW_COOKIE = "siteseek_flow_"  # and the state, so that several tabs can sign in at once
FLOW_SECONDS, MAX_FLOWS, MAX_ADDRESS = 3600, 4, 1000


class Flow(msgspec.Struct, array_like=True):
    nonce: str
    code_verifier: str
    wanted: str


@blueprint.before_request
def _needs_a_provider() -> None:
    if not current().config.sso.issuer:
        abort(404)


blueprint.after_request(never_stored)


@blueprint.app_template_global()
def sign_in_url(wanted: str | None = None) -> str | None:
    """It leads back to this page. The flow's cookie must be set on the address that the provider returns to."""
    if not current().config.sso.issuer or (current().sign_in and not wanted):
        return None
    here = request.script_root + request.full_path.rstrip("?") if request.method == "GET" else None
    return current().origin + url_for("sso.sign_in", next=wanted or here)


@blueprint.app_template_global()
def signed_in_as() -> str | None:
    return found.person.name if (found := current().sign_in) else None


@blueprint.get("/sign-in")
def sign_in() -> ResponseReturnValue:
    wanted = _own_address(request.args.get("next", ""))
    try:
        begun = _provider().begin(callback_url())
    except SiteseekError as error:
        return _failed("provider", wanted, error)
    response = make_response(redirect(begun["url"]))
    for name in [name for name in request.cookies if name.startswith(FLOW_COOKIE)][: 1 - MAX_FLOWS]:
        set_cookie(response, name, "", path="/sso")
    flow = base64.urlsafe_b64encode(msgspec.json.encode(Flow(begun["nonce"], begun["code_verifier"], wanted)))
    set_cookie(response, FLOW_COOKIE + begun["state"], flow.decode(), path="/sso", max_age=FLOW_SECONDS)
    return response


@blueprint.get("/callback")
def callback() -> ResponseReturnValue:
    """Only the browser that began a sign-in has its cookie, so nobody can be signed in as someone else by a link."""
    name = FLOW_COOKIE + request.args.get("state", "")
    try:
        flow = msgspec.json.decode(base64.urlsafe_b64decode(request.cookies.get(name, "")), type=Flow)
    except ValueError:
        flow = None
    if not flow or not (flow.nonce and flow.code_verifier):
        return redirect(_own_address("")) if current().sign_in else _failed("expired", _own_address(""))
    response = _finish(flow, _own_address(flow.wanted))
    set_cookie(response, name, "", path="/sso")
    return response


def _finish(flow: Flow, wanted: str) -> Response:
    answer, sign_ins = request.args, SignIns(current().config)
    if answer.get("error") == "access_denied":
        return _failed("denied", wanted)
    try:
        provider = _provider()
        if "error" in answer or not answer.get("code"):
            cause = f"{answer.get('error', 'no code')} {answer.get('error_description', '')}".strip()[:300]
            raise SiteseekError(f"The provider answered {cause!r}.")
        if answer.get("iss", provider.metadata["issuer"]) != provider.metadata["issuer"]:
            raise SiteseekError("The answer is from another provider.")
        cookie = sign_ins.begin(provider.finish(callback_url(), answer["code"], flow.code_verifier, flow.nonce))
    except SiteseekError as error:
        return _failed("provider", wanted, error)
    if earlier := current().sign_in:
        sign_ins.end(earlier.key)
    response = make_response(redirect(wanted, 303))
    set_cookie(response, COOKIE, cookie)
    set_cookie(response, TOKEN_COOKIE, "")
    return response


@blueprint.route("/sign-out", methods=["GET", "POST"])
def sign_out() -> Response:
    """A link only asks. So does a form on another site, whose post comes without the cookie."""
    if request.method != "POST" or request.headers.get("Sec-Fetch-Site") == "cross-site":
        return _page(200, outcome="leaving")
    return end_sign_in()


def end_sign_in() -> Response:
    """A page leads on to the provider, since the policy of a page lets no form of its own be redirected there."""
    context, onward = current(), None
    if found := context.sign_in:
        SignIns(context.config).end(found.key)
        context.sign_in = None
        if context.config.sso.provider_sign_out:
            try:
                onward = _provider().sign_out_url(found.person, context.origin + url_for("pages.search"))
            except SiteseekError as error:
                log.error("A visitor was not signed out at the provider. %s", error)
    response = _page(200, outcome="left", onward=onward)
    response.headers.update({"Refresh": f"0; url={onward}"} if onward else {})
    for name in request.cookies.keys() & {COOKIE, TOKEN_COOKIE}:
        set_cookie(response, name, "")
    return response


@blueprint.post("/signed-out")
def signed_out() -> ResponseReturnValue:
    """The provider tells of a sign-out elsewhere: OpenID Connect's back-channel logout."""
    try:
        subject, session = _provider().signed_out(request.form.get("logout_token", ""))
    except SiteseekError as error:
        log.warning("%s", error)
        return {"error": "invalid_request"}, 400
    SignIns(current().config).end_at_provider(subject, session)
    return {}


def callback_url() -> str:
    return current().origin + url_for("sso.callback")


def _provider() -> "Provider":
    from webui.identity.sso.provider import provider_for  # slow to load

    return provider_for(current().config.sso)


def _own_address(address: str) -> str:
    """The address if it is one of these pages or of a site with the widget, else the search page."""
    context = current()
    if len(address.encode(errors="replace")) <= MAX_ADDRESS and address.isprintable() and "\\" not in address:
        if address.startswith(f"{request.script_root}/") and not address.startswith("//"):
            if not address.removeprefix(request.script_root).startswith("/sso/"):
                return address
        elif _origin(address) in (context.origin, *context.config.web.allowed_origins):
            return address
    return page_url("pages.search")


def _origin(address: str) -> str:
    try:
        return "" if "@" in urlsplit(address).netloc else origin_of(address)
    except ValueError:
        return ""


def _failed(outcome: str, wanted: str, cause: SiteseekError | None = None) -> Response:
    if cause:
        log.error("A sign-in failed. %s", cause)
    return _page({"expired": 400, "denied": 403, "provider": 502}[outcome], outcome=outcome, wanted=wanted)


def _page(status: int, **values: object) -> Response:
    context = current()
    public = Scope(context.service, context.config, frozenset())
    return make_response(render_page("signing_in.html", public, **values), status)
