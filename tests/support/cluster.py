"""OpenSearch nodes of a test's own, which form one cluster. They have no login, as that allows no second node."""

import contextlib
import json
import subprocess
import tempfile
from pathlib import Path

from catalog.engine.client import EngineError
from catalog.engine.local import account, options, software
from catalog.engine.local.login import Login
from sites.settings.engine import EngineSettings
from tests.support.engines import engine_at
from tests.support.supervised import eventually, unused_port


@contextlib.contextmanager
def two_nodes():
    """The URL of the node that manages the cluster, and the process of the other. Both hold data."""
    programs = software.installed(EngineSettings().mirror, print)
    ports = {name: (unused_port(), unused_port()) for name in ("first", "second")}
    with contextlib.ExitStack() as stack:
        processes = []
        for name, (http, transport) in ports.items():
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="siteseek-node-", dir="/tmp")))
            for part in ("config", "tmp", "indices", "logs"):
                (folder / part).mkdir()
            options.write_config(folder, http, Login("unused"))
            settings = json.loads((folder / "config/opensearch.yml").read_text())
            for key in ("discovery.type", "transport.type", "http.type", "siteseek.login_digest"):
                del settings[key]
            settings |= {
                "node.name": name,
                "node.roles": ["cluster_manager", "data"] if name == "first" else ["data"],
                "transport.port": str(transport),
                "discovery.seed_hosts": [f"127.0.0.1:{ports['first'][1]}"],
                "cluster.initial_cluster_manager_nodes": ["first"],
            }
            (folder / "config/opensearch.yml").write_text(json.dumps(settings, indent=2))
            account.hand_over(folder)
            command, quiet = options.command(programs, programs / software.HOME, folder, "512m"), subprocess.DEVNULL
            processes.append(
                stack.enter_context(
                    subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet, **account.process_options())
                )
            )
            stack.callback(processes[-1].kill)
        url = f"http://127.0.0.1:{ports['first'][0]}"

        def formed():
            assert all(process.poll() is None for process in processes), "A node ended."
            with contextlib.suppress(EngineError):
                return engine_at(url).request("GET", "/_cluster/health")["number_of_nodes"] == 2

        eventually(formed)
        yield url, processes[1]
