"""The engine's programs, installed once for each user."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from sites.errors import SiteseekError
from sites.locations import cache_folder, make_passable

VERSION = "3.5"
PACKAGES = [f"opensearch {VERSION}.*", "openjdk 25.*"]
HOME = Path("libexec/opensearch")
JAVA = Path("lib/jvm/bin/java")
# Nothing here uses these, and each one slows the start or reaches for the network.
UNUSED_MODULES = ("ingest-geoip", "repository-url", "systemd", "test-delayed-aggs", "transport-grpc")


def installed(mirror: str, say: Callable[[str], None]) -> Path:
    """The folder of a whole installation, which is downloaded first if need be."""
    cache = cache_folder()
    prefix = cache / f"opensearch-{VERSION}"
    whole = prefix / "siteseek-installed"  # written last
    if whole.exists() and (prefix / JAVA).exists():
        return prefix
    make_passable(cache)
    with FileLock(cache / "install.lock"):
        if not (whole.exists() and (prefix / JAVA).exists()):
            say(f"Installing the local engine, OpenSearch {VERSION}, into {prefix}. This downloads about 360 MB, once.")
            shutil.rmtree(prefix, ignore_errors=True)
            _download(mirror, prefix, cache / "downloads")
            _trim(prefix / HOME)
            whole.touch()
            shutil.rmtree(cache / "downloads", ignore_errors=True)
    return prefix


def _download(mirror: str, prefix: Path, cache: Path) -> None:
    program = [sys.executable, "-P", "-m", "catalog.engine.local.download", mirror, str(prefix), str(cache)]
    done = subprocess.run(
        [*program, *PACKAGES], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, umask=0o022
    )
    if done.returncode:
        cause = " ".join(done.stdout.split())[:600] or f"the installer ended with status {done.returncode}"
        raise SiteseekError(
            f"The local engine could not be installed from {mirror}: {cause}\n"
            "Check the network, HTTPS_PROXY and the free disk space, and run the command again; finished downloads "
            "are kept. Or set engine.mirror to another copy of conda-forge, or engine.url to an engine of your own."
        )


def _trim(home: Path) -> None:
    make_passable(home / "plugins")
    for module in UNUSED_MODULES:
        shutil.rmtree(home / "modules" / module, ignore_errors=True)
