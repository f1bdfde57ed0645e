"""Find the web servers in an address range, and add them to the library. One scan runs at a time."""

import threading

from flask import Blueprint, current_app, flash, request
from flask.typing import ResponseReturnValue

from crawlers.discovery.library import add_servers, check_addable, start_url
from crawlers.discovery.plan import DEFAULT_PORTS, Plan, plan_discovery
from sites.errors import ConfigError
from webui.admin import formats
from webui.admin.layout import page, see
from webui.admin.scan import Scan
from webui.serving.context import current

blueprint = Blueprint("discovery", __name__, url_prefix="/discovery")

_SCAN = "siteseek.scan"
_starting = threading.Lock()


@blueprint.get("")
def index() -> ResponseReturnValue:
    return _page()


@blueprint.post("")
def start() -> ResponseReturnValue:
    try:
        plan = plan_discovery(request.form.get("range", ""), request.form.get("ports", "").strip() or DEFAULT_PORTS)
    except ConfigError as error:
        return _page(problem=str(error)), 400
    # The answer counts only for the question that was asked, not for a range that was edited since.
    if plan.needs_confirmation and request.form.get("confirmed") != plan.question:
        return _page(unconfirmed=plan)
    with _starting:
        if (scan := _latest()) and scan.running:
            raise ConfigError("A scan is running. Wait until it ends, or stop it.")
        current_app.extensions[_SCAN] = Scan(plan)
    return see(".index")


@blueprint.post("/stop")
def stop() -> ResponseReturnValue:
    if scan := _latest():
        scan.stop.set()
    return see(".index")


@blueprint.post("/add")
def add() -> ResponseReturnValue:
    scan, chosen, path = _latest(), set(request.form.getlist("server")), current().config.path
    if not scan or scan.id != request.form.get("scan"):
        raise ConfigError("Those results are gone, after another scan or a restart. Scan again.")
    if not (servers := [server for server in scan.servers if f"{server.address} {server.port}" in chosen]):
        raise ConfigError("Tick the servers to add.")
    one_site = request.form.get("one_site", "").strip().lower() or None
    try:
        check_addable(path, one_site)
    except ConfigError as error:
        return _page(name_problem=str(error)), 400
    names = {addition.site for addition in add_servers(path, servers, one_site) if addition.site}
    new = names - current().config.sites.keys()
    known = f" The library had {len(names - new):,} already." if names - new else ""
    flash(f"Added {formats.count(len(new), 'site')}.{known} `siteseek up` crawls new sites at once.")
    return see("admin.library.index")


def _latest() -> Scan | None:
    scan: Scan | None = current_app.extensions.get(_SCAN)
    return scan


def _page(problem: str = "", name_problem: str = "", unconfirmed: Plan | None = None) -> str:
    scan = _latest()
    return page(
        "discovery.html",
        scan=scan,
        running=bool(scan and scan.running),
        start_url=start_url,
        default_ports=DEFAULT_PORTS,
        problem=problem,
        name_problem=name_problem,
        unconfirmed=unconfirmed,
    )
