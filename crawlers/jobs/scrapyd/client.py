"""Talk to scrapyd: the owner's, or the one that `siteseek up` runs."""

from collections.abc import Mapping
from typing import Any, Literal
from urllib.parse import quote

import msgspec
import urllib3

from catalog.engine.client import Engine
from catalog.history.runs import Run
from crawlers.jobs.scrapyd.node import PROJECT, own_address
from sites.config import Config
from sites.errors import SiteseekError
from sites.settings.base import secret
from sites.settings.scrapyd import ScrapydSettings

SPIDER = "site"
TIMEOUT_SECONDS = 30  # before its first job, scrapyd starts a process to list the spiders
LOG_BYTES = 256 * 1024

JobState = Literal["pending", "running", "finished"]


class ScrapydError(SiteseekError):
    """scrapyd refused a request."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class ScrapydDown(ScrapydError):
    """scrapyd did not answer."""


def job_arguments(engine: Engine, run: Run) -> dict[str, str]:
    return {"run": run.id, "engine": engine.settings.model_dump_json(exclude_defaults=True)}


class Scrapyd:
    """A job's id is the id of its run."""

    def __init__(self, url: str, project: str, login: tuple[str, str] | None) -> None:
        self.url, self.project, self._login = url.rstrip("/"), project, login

    @classmethod
    def of(cls, config: Config) -> "Scrapyd":
        if config.scrapyd.url:
            return cls.at(config.scrapyd.url, config.scrapyd)
        if not (address := own_address(config)):
            raise ScrapydDown("Nothing runs crawls for this configuration. Start `siteseek up`, or set scrapyd.url.")
        return cls(address.url, PROJECT, (address.user, address.password))

    @classmethod
    def at(cls, url: str, given: ScrapydSettings) -> "Scrapyd":
        login = (given.user, secret(given.password_env)) if given.user and given.password_env else None
        return cls(url, given.project, login)

    def check(self) -> None:
        """Raise unless it could take a job."""
        if SPIDER not in self._call("GET", "listspiders")["spiders"]:
            raise ScrapydError(f'The project "{self.project}" at {self.url} is not Siteseek. Check scrapyd.project.')

    def schedule(self, job: str, arguments: Mapping[str, str], *, urgent: bool) -> None:
        """The arguments show in the process list, so they must hold no secret. An urgent job skips the queue."""
        self._call("POST", "schedule", spider=SPIDER, jobid=job, priority=str(int(urgent)), **arguments)

    def cancel(self, job: str) -> JobState | None:
        """The state that the job had."""
        state: JobState | None = self._call("POST", "cancel", job=job)["prevstate"]
        return state

    def jobs(self) -> dict[str, JobState]:
        found = self._call("GET", "listjobs")
        states: tuple[JobState, ...] = ("pending", "running", "finished")
        return {job["id"]: state for state in states for job in found[state]}

    def log(self, job: str) -> str:
        """The end of a job's log; nothing if scrapyd has none."""
        path = f"logs/{self.project}/{SPIDER}/{quote(job, safe='')}.log"
        try:
            # scrapyd fails on a request for more of the end than there is, so the size is asked for first.
            size = int(self._fetch("HEAD", path, {}).headers.get("Content-Length", 0))
        except ScrapydError as error:
            if error.status == 404:
                return ""
            raise
        tail = self._fetch("GET", path, {"Range": f"bytes={size - LOG_BYTES}-"} if size > LOG_BYTES else {})
        return tail.data[-LOG_BYTES:].decode(errors="replace")

    def _call(self, method: str, route: str, **fields: str) -> Any:
        body = self._fetch(method, f"{route}.json", {}, project=self.project, **fields).data
        try:
            reply = msgspec.json.decode(body, type=dict)
        except msgspec.DecodeError:
            raise ScrapydError(f"{self.url} does not answer as scrapyd does. Check scrapyd.url.") from None
        if reply.get("status") != "ok":
            cause = str(reply.get("message") or "no cause given").strip().rpartition("\n")[2]
            step = f'Check that Siteseek is deployed there as "{self.project}" (scrapyd.project).'
            raise ScrapydError(f"scrapyd at {self.url} refused: {cause}. {step}")
        return reply

    def _fetch(self, method: str, path: str, headers: dict[str, str], **fields: str) -> urllib3.BaseHTTPResponse:
        """Direct, once, and to this address alone: no proxy, no second try and no redirect."""
        login = urllib3.make_headers(basic_auth=self._login and ":".join(self._login), basic_auth_encoding="utf-8")
        form: dict[str, Any] = {"encode_multipart": False} if method == "POST" else {}
        try:
            with urllib3.PoolManager(headers=login | headers, retries=False, timeout=TIMEOUT_SECONDS) as pool:
                reply = pool.request(method, f"{self.url}/{path}", fields=fields, redirect=False, **form)
        except urllib3.exceptions.HTTPError as error:
            cause = error.__context__ or error
            raise ScrapydDown(f"scrapyd at {self.url} does not answer ({cause}). Check that it runs.") from None
        if reply.status >= 300:
            keys = "scrapyd.user and password_env" if reply.status in (401, 403) else "scrapyd.url"
            raise ScrapydError(f"scrapyd at {self.url} answered {reply.status}. Check {keys}.", reply.status)
        return reply


def job_log(config: Config, run: Run) -> str:
    """The end of the job's log; nothing for a run that was no job, or whose log has expired."""
    return Scrapyd.of(config).log(run.id) if run.is_job else ""
