"""Tell the owner that a run was held or failed. The URL may hold a secret, so no message repeats it."""

import html
import logging
import os
import time
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import msgspec
import urllib3

from catalog.history.runs import Run
from sites.settings.base import check_web_url
from sites.settings.schedule import DEFAULT_WEBHOOK_ENV

logger = logging.getLogger(__name__)
logging.getLogger("urllib3").setLevel(logging.ERROR)  # below that it logs each URL

FORMAT = 1
TIMEOUT_SECONDS = 10
HEADERS = {"Content-Type": "application/json", "User-Agent": "Siteseek"}
PAUSES = (0, 1, 3)  # before each try


def notify(run: Run) -> None:
    """Does nothing for a run that went well. A webhook that fails is logged, and never raises."""
    if run.state not in ("held", "failed"):
        return
    variable = msgspec.json.decode(run.settings).get("webhook_env", DEFAULT_WEBHOOK_ENV)
    if url := os.environ.get(variable, "").strip():
        cause = _deliver(url, msgspec.json.encode(_message(run)))
    else:
        cause = "" if variable == DEFAULT_WEBHOOK_ENV else "the variable is not set"
    if cause:
        logger.warning("The webhook in %s was not told about %s: %s.", variable, run.site, cause)


def _message(run: Run) -> dict[str, object]:
    # Chat services show `text`, and would take <...> in it for a link or a mention.
    verb = "was held" if run.state == "held" else "failed"
    text = html.escape(f"Siteseek: the {run.kind} of {run.site} {verb}. {run.detail}".strip(), quote=False)
    return {"format": FORMAT, "text": text, "run": run.id, "trigger": run.trigger, "ended": run.ended, **run.summary()}


def _deliver(url: str, body: bytes) -> str:
    """The cause of the failure, or nothing. A redirect is one: it would seem to deliver the message, and lose it."""
    try:
        check_web_url(url)
    except ValueError:
        return "its value is not an http:// or https:// URL without a user and a password"
    for pause in PAUSES:
        time.sleep(pause)
        try:
            status = _post(url, body)
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            cause = f"it did not answer ({type(error.__context__ or error).__name__})"
            continue
        cause = "" if status < 300 else f"it answered {status}"
        if status < 500 and status != 429:
            break
    return cause


def _post(url: str, body: bytes) -> int:
    """Through the environment's proxy, if it names one for this URL."""
    parts = urlsplit(url)
    if (proxy := getproxies().get(parts.scheme)) and not proxy_bypass(parts.netloc):
        address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        login = urllib3.make_headers(proxy_basic_auth=address.auth and unquote(address.auth))
        pool: urllib3.PoolManager = urllib3.ProxyManager(address.url, proxy_headers=login, retries=False)
    else:
        pool = urllib3.PoolManager(retries=False)
    with pool.request(
        "POST", url, body, headers=HEADERS, timeout=TIMEOUT_SECONDS, redirect=False, preload_content=False
    ) as reply:
        return reply.status
