"""What must hold after any fault."""

import time

from catalog.engine import indices, reads
from catalog.history.runs import get_run, recent_runs
from catalog.index.generations import live_generation
from tests.faults.rig import SITE, live_documents

EXIT_SECONDS = 60  # only keeps a process that never ends from hanging the suite


def live_edition(rig, **editions):
    """The name of the edition that is live. It must equal one of them, in every field of every document."""
    documents = live_documents(rig.engine)
    matching = [name for name, expected in editions.items() if documents == expected]
    assert matching, (
        f"The live index is not {' or '.join(editions)}: {_difference(documents, [*editions.values()][-1])}"
    )
    live = live_generation(rig.engine, SITE)
    for alias in (indices.site_alias(rig.engine, SITE), indices.public_alias(rig.engine)):
        behind = rig.engine.request("GET", f"/_alias/{alias}", missing_ok=True) or {}
        assert list(behind) == ([live.index] if live else []), f"{alias} points at {list(behind)}"
    assert not live or (live.complete and live.pages == len(documents)), f"The live index describes itself as {live}"
    return matching[0]


def _difference(found, expected):
    pairs = [(found.get(key, {}), expected.get(key, {})) for key in found.keys() | expected.keys()]
    return {
        (one or other)["url"]: sorted(name for name in one.keys() | other.keys() if one.get(name) != other.get(name))
        for one, other in pairs
        if one != other
    }


def no_process_is_left(rig):
    deadline = time.monotonic() + EXIT_SECONDS
    while strays := rig.strays():
        assert time.monotonic() < deadline, f"Processes were left: {[process.cmdline() for process in strays]}"
        time.sleep(0.1)


def nothing_is_left(rig):
    """Only the live generation and the one before it, the store, and the indices that all sites share."""
    engine, live = rig.engine, live_generation(rig.engine, SITE)
    no_process_is_left(rig)
    indices.refresh(engine, f"{engine.prefix}-leases,{engine.prefix}-runs")
    leases = dict(reads.scan(engine, f"{engine.prefix}-leases"))
    assert not leases, f"Leases were left: {leases}"
    unfinished = [(run.id, run.state) for run in recent_runs(engine, unfinished=True)]
    assert not unfinished, f"Runs were left unfinished: {unfinished}"
    found = set(engine.request("GET", f"/{engine.prefix}-*/_alias", params={"expand_wildcards": "all"}))
    shared = {
        f"{engine.prefix}-{name}" for name in ("leases", "runs", "queries", "hidden", "refreshes", f"store-{SITE}")
    }
    wanted = {live.index, live.replaces} - {""}
    assert found - shared == wanted, f"The indices are {sorted(found - shared)}, and should be {sorted(wanted)}"
    files = [path.name for path in (rig.folder / "tmp").iterdir()]
    assert not files, f"Temporary files were left: {files}"


def runs_tell_the_truth(rig, since):
    """Of the runs since then, the one that made the live generation says so, and no other does."""
    live = live_generation(rig.engine, SITE)
    maker = get_run(rig.engine, live.run)
    assert maker.state == "published", f"The run that published is recorded as {maker.state}: {maker.detail}"
    claims = [run.id for run in recent_runs(rig.engine, SITE) if run.created >= since and run.state == "published"]
    assert claims == [maker.id], f"{len(claims)} runs claim to have published"
