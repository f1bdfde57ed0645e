"""Tell the owner that a run was held or failed. The URL may hold a secret, so no message repeats it."""

import html
import http.client
import logging
import os
import time
import urllib.error
import urllib.request

import msgspec

from catalog.history.runs import Run
from sites.settings.base import check_web_url
from sites.settings.schedule import DEFAULT_WEBHOOK_ENV

logger = logging.getLogger(__name__)

FORMAT = 1
TIMEOUT_SECONDS = 10
PAUSES = (0, 1, 3)  # before each try


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would follow with a GET that has no body, and the message would seem delivered."""

    def redirect_request(self, *_: object) -> None:
        return None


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
    """The cause of the failure, or nothing."""
    try:
        request = urllib.request.Request(
            check_web_url(url), body, {"Content-Type": "application/json", "User-Agent": "Siteseek"}
        )
    except ValueError:
        return "its value is not an http:// or https:// URL without a user and a password"
    for pause in PAUSES:
        time.sleep(pause)
        try:
            urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS).close()
            return ""
        except urllib.error.HTTPError as error:
            cause = f"it answered {error.code}"
            if error.code < 500 and error.code != 429:
                break
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause = f"it did not answer ({type(getattr(error, 'reason', error)).__name__})"
    return cause
