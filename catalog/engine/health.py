"""Whether an engine can do the job."""

from catalog.engine.client import Engine

OLDEST = {"elasticsearch": (8, 0), "opensearch": (2, 19)}


def cluster_problem(engine: Engine) -> str | None:
    flavour, version = engine.version
    oldest = OLDEST.get(flavour, (0, 0))
    if tuple(int(part) for part in version.partition("-")[0].split(".")[:2]) < oldest:
        return f"{flavour} {version} is too old. Siteseek needs {oldest[0]}.{oldest[1]} or later."
    ours = f"{engine.prefix}-*"
    found = engine.request("GET", f"/{ours}/_settings/index.blocks.read_only*", params={"flat_settings": True})
    # A block that was lifted may stay listed, as null or "false".
    blocks = {name for index in found.values() for name, value in index["settings"].items() if value == "true"}
    if "index.blocks.read_only_allow_delete" in blocks:
        return "The engine has made indices read-only, as it does when its disk is nearly full. Free some space."
    if blocks:
        return f"Someone has made indices read-only. Set index.blocks.read_only to null on {ours}."
    shards = engine.request("GET", f"/_cat/indices/{ours}", params={"format": "json", "h": "index,health"})
    if red := [row["index"] for row in shards if row["health"] == "red"]:
        return f"Part of {', '.join(red)} is unavailable. Check that all of the engine's nodes run."
    return None
