"""Whether an engine can do the job."""

from catalog.engine.client import Engine

OLDEST = {"elasticsearch": (8, 0), "opensearch": (2, 19)}


def cluster_problem(engine: Engine) -> str | None:
    flavour, version = engine.version
    oldest = OLDEST.get(flavour, (0, 0))
    if tuple(int(part) for part in version.partition("-")[0].split(".")[:2]) < oldest:
        return f"{flavour} {version} is too old. Siteseek needs {oldest[0]}.{oldest[1]} or later."
    ours = f"{engine.prefix}-*"
    if engine.request("GET", f"/{ours}/_settings/index.blocks.read_only*", params={"filter_path": "*.settings.index"}):
        return "The engine has made indices read-only, as it does when its disk is nearly full. Free some space."
    shards = engine.request("GET", f"/_cat/indices/{ours}", params={"format": "json", "h": "index,health"})
    if red := [row["index"] for row in shards if row["health"] == "red"]:
        return f"Part of {', '.join(red)} is unavailable. Check that all of the engine's nodes run."
    return None
