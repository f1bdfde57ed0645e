"""Names, creation and format versions of the indices."""

import time
from typing import Any

from catalog.engine.client import Engine, EngineError
from sites.errors import SiteseekError

FORMAT = 1
WITH_RIGHTS = 2  # that of a generation in which some pages have an audience of their own
FILLING_SECONDS = 600


def site_alias(engine: Engine, site: str) -> str:
    return f"{engine.prefix}-site-{site}"


def public_alias(engine: Engine) -> str:
    return f"{engine.prefix}-public"


def replication(engine: Engine) -> dict[str, Any]:
    if engine.settings.replicas is None:
        return {"auto_expand_replicas": "0-1"}
    return {"auto_expand_replicas": "false", "number_of_replicas": engine.settings.replicas}


def create(engine: Engine, index: str, body: dict[str, Any], *, shards: int | None = None) -> None:
    """Create an index that records its format version."""
    body["settings"] = body.get("settings", {}) | {"number_of_shards": shards or 1} | replication(engine)
    body["mappings"]["_meta"] = body["mappings"].get("_meta", {}) | {"format": FORMAT}
    engine.request("PUT", f"/{index}", body, timeout=120)


def ensure(engine: Engine, index: str, body: dict[str, Any], *, shards: int | None = None) -> None:
    """Create an index unless it is there, and wait until it can be read. Refuse one from a newer release."""
    found = engine.request("GET", f"/{index}/_mapping", missing_ok=True)
    if found is None:
        try:
            return create(engine, index, body, shards=shards)
        except EngineError as error:
            if error.kind != "resource_already_exists_exception":
                raise
    else:
        check_format(index, found[index]["mappings"].get("_meta", {}))
    return wait_until_open(engine, index, 60)


def wait_until_open(engine: Engine, index: str, seconds: int) -> None:
    """A new index counts as yellow while its primaries are still starting, so ask the shards themselves.

    While one is being filled, as a large clone is, the wait goes on for up to FILLING_SECONDS more.
    """
    began = last_busy = time.monotonic()
    while time.monotonic() < min(last_busy, began + FILLING_SECONDS) + seconds:
        health = engine.request("GET", f"/_cluster/health/{index}", params={"level": "shards"})["indices"][index]
        if all(shard["primary_active"] for shard in health["shards"].values()):
            return
        if health["initializing_shards"]:
            last_busy = time.monotonic()
        time.sleep(0.05)
    raise EngineError(f"{index} did not become available. Check the engine's health and its free disk space.")


def check_format(index: str, meta: dict[str, Any]) -> None:
    if meta.get("format", FORMAT) > WITH_RIGHTS:
        cause = f"{index} has format {meta['format']}, and this release reads {WITH_RIGHTS}"
        raise SiteseekError(f"{cause}. Upgrade Siteseek.")


def block_writes(engine: Engine, index: str) -> None:
    try:
        engine.request("PUT", f"/{index}/_settings", {"index.blocks.write": True})
    except EngineError as error:
        if error.kind != "cluster_block_exception":  # a wider block, which stops writes too
            raise


def delete(engine: Engine, index: str) -> None:
    engine.request("DELETE", f"/{index}", missing_ok=True, timeout=120)


def refresh(engine: Engine, index: str) -> None:
    engine.request("POST", f"/{index}/_refresh", timeout=600)
