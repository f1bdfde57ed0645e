"""What the benchmarks share. Run them from the checkout as modules, with SITESEEK_TEST_ENGINE naming the engine."""

import contextlib
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tests.conftest import scratch_engine
from tests.support.installation import Installation
from tests.support.supervised import unused_port

SITES = ["postgres", "python", "django"]
NOT_PAGES = "/_sources/"  # Sphinx publishes each page's source too


@contextlib.contextmanager
def served(root: Path) -> Iterator[str]:
    """A folder, by nginx on loopback."""
    port = unused_port()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "nginx.conf").write_text(
            f"daemon off; master_process off; pid {scratch}/nginx.pid; error_log stderr crit; events {{}}\n"
            "http { access_log off; types { text/html html; text/plain txt; } default_type application/octet-stream;\n"
            f"server {{ listen 127.0.0.1:{port}; root {root.resolve()}; }} }}"
        )
        with subprocess.Popen(["nginx", "-c", f"{scratch}/nginx.conf"]) as server:
            time.sleep(0.5)
            try:
                yield f"http://127.0.0.1:{port}"
            finally:
                server.terminate()


@contextlib.contextmanager
def installation() -> Iterator[Installation]:
    """With indices of its own, which are deleted afterwards."""
    with scratch_engine(os.environ["SITESEEK_TEST_ENGINE"]) as engine, tempfile.TemporaryDirectory() as folder:
        siteseek = Installation(Path(folder), engine)
        siteseek.tables["web"] = {"rate_limit": 0}
        siteseek.tables["ranking"] = {}
        yield siteseek
