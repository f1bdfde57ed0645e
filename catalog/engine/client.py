"""The one seam to Elasticsearch and OpenSearch."""

import functools
import ssl
import time
from collections.abc import Container, Mapping
from typing import Any
from urllib.parse import urlencode

import msgspec
import urllib3

from catalog.engine import wire
from sites.errors import ConfigError, SiteseekError
from sites.settings.base import secret
from sites.settings.engine import EngineSettings
from sites.tls import trust

BUSY_PAUSES = (0.1, 0.4, 1, 2, 4, 8)


class EngineError(SiteseekError):
    """The engine refused a request. `kind` is its name for the cause, such as index_not_found_exception."""

    def __init__(self, message: str, status: int = 0, kind: str = "") -> None:
        super().__init__(message)
        self.status, self.kind = status, kind


class EngineDown(EngineError):
    """The engine did not answer, or is too busy to. Trying again may help."""


class Engine:
    """A thread-safe connection. Nothing is sent until the first request."""

    def __init__(self, url: str, settings: EngineSettings) -> None:
        self.settings, self.prefix = settings, settings.prefix
        self.patient = True  # whether a request waits for an engine that is too busy. A visitor's should not
        self._headers = {"accept": "application/json"} | self._credentials()
        self._aim_at(url)

    def _aim_at(self, url: str) -> None:
        self.url, settings = url.rstrip("/"), self.settings
        self._trusted = ssl.create_default_context() if url.lower().startswith("https:") else None
        if self._trusted and settings.ca_file:
            if not settings.ca_file.is_file():
                raise ConfigError(f"engine.ca_file: {settings.ca_file} is not a file.")
            trust(self._trusted, settings.ca_file, "engine.ca_file")
        self._straight = wire.straight(self._pool(), self.url)

    def _pool(self) -> urllib3.HTTPConnectionPool:
        return wire.pool_for(self.url, self._trusted)

    def _send_straight(self, *request: Any) -> tuple[int, Any]:
        """To wherever it is aimed by then."""
        return self._straight(*request)

    def _credentials(self) -> dict[str, str]:
        return _authorization(self.settings)

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        params: Mapping[str, Any] | None = None,
        timeout: float = 60,
        missing_ok: bool = False,
    ) -> Any:
        """Send one request and return the decoded reply; with `missing_ok`, None for a 404.

        A body of bytes is sent as newline-delimited JSON, any other as JSON.
        """
        headers = dict(self._headers)
        if body is not None:
            headers["content-type"] = "application/x-ndjson" if isinstance(body, bytes) else "application/json"
            body = body if isinstance(body, bytes) else msgspec.json.encode(body)
        if params:
            path += "?" + urlencode({k: str(v).lower() if isinstance(v, bool) else v for k, v in params.items()})
        return self._insist(self._send, method, path, headers, body, timeout, (404,) if missing_ok else ())

    @functools.cached_property
    def version(self) -> tuple[str, str]:
        """("opensearch" or "elasticsearch", the version number)."""
        reply = self._insist(self._send_straight, "GET", "/", self._headers, None, 10, ())
        if not isinstance(reply, dict) or not isinstance(reply.get("version"), dict):
            raise self._not_an_engine()
        if reply["version"].get("build_flavor") == "serverless":
            raise EngineError(
                f"{self.url} is Elasticsearch Serverless, which cannot clone an index or set its shards. "
                "Set engine.url to a hosted or self-managed cluster."
            )
        return reply["version"].get("distribution", "elasticsearch"), reply["version"]["number"]

    @property
    def is_opensearch(self) -> bool:
        return self.version[0] == "opensearch"

    def _not_an_engine(self) -> EngineError:
        return EngineError(f"{self.url} is neither Elasticsearch nor OpenSearch. Check engine.url.")

    @functools.cached_property
    def _send(self) -> wire.Send:
        return self._send_straight if self.is_opensearch else wire.official(self.url, self._trusted)

    def _insist(self, *request: Any) -> Any:
        """A 429 says that the request was not carried out, so any may be sent again. A full disk says 429 too."""
        for pause in BUSY_PAUSES if self.patient else ():
            try:
                return self._exchange(*request)
            except EngineDown as error:
                if error.status != 429 or error.kind == "cluster_block_exception":
                    raise
            time.sleep(pause)
        return self._exchange(*request)

    def _exchange(
        self,
        send: wire.Send,
        method: str,
        target: str,
        headers: dict[str, str],
        body: bytes | None,
        timeout: float,
        absent: Container[int],
    ) -> Any:
        try:
            status, reply = send(method, target, headers, body, timeout)
        except wire.Untrusted as error:
            raise EngineError(f"The engine at {self.url} failed the TLS check: {error}. See engine.ca_file.") from None
        except wire.NotJson:
            raise self._not_an_engine() from None
        except wire.NotElastic:
            cause = "lacks the header X-Elastic-Product. Use Elasticsearch 8 or 9, and let any proxy pass it"
            raise EngineError(f"The reply of {self.url} {cause}.") from None
        except wire.NoAnswer as error:
            step = "Check that it runs, and engine.url" if self.settings.url else "`siteseek engine start` starts it"
            raise EngineDown(f"The engine at {self.url} does not answer ({error}). {step}.") from None
        if status in absent:
            return None
        if status in (401, 403) and "cluster_block" not in str(reply):
            step = "Check engine.user and password_env, or api_key_env, and their privileges."
            raise EngineError(f"The engine at {self.url} denied {method} {target} ({status}). {step}", status)
        if status >= 300:
            kind, reason = describe_failure(reply)
            message = f"The engine refused {method} {target[:200]} ({status} {kind}): {reason}"
            if status == 429 and "timeout" in kind:  # Elasticsearch 9. The work may have been done, as after any 504
                status = 504
            raise (EngineDown if status in (429, 502, 503, 504) else EngineError)(message, status, kind)
        return reply


def describe_failure(reply: Any) -> tuple[str, str]:
    """The type and the reason in an error reply, or in one item of a bulk or multi-search reply."""
    error = reply.get("error", reply) if isinstance(reply, dict) else reply
    if not isinstance(error, dict):
        return "", str(error)[:500]
    error = (error.get("root_cause") or [error])[0]
    return error.get("type", ""), str(error.get("reason", error))[:500]


def _authorization(settings: EngineSettings) -> dict[str, str]:
    if settings.user and settings.password_env:
        login = f"{settings.user}:{secret(settings.password_env)}"
        return urllib3.make_headers(basic_auth=login, basic_auth_encoding="utf-8")
    if settings.api_key_env:
        if not ((key := secret(settings.api_key_env).strip()).isascii() and key.isprintable()):
            raise ConfigError(f"engine.api_key_env: {settings.api_key_env} should hold the encoded key, on one line.")
        return {"authorization": f"ApiKey {key}"}
    return {}
