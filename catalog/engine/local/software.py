"""The engine's programs, installed once for each user."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.resources import files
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


def home_with_login(prefix: Path) -> Path:
    """A second home for OpenSearch, whose network module is Login.java. It is built once for each text of that file.

    The first stays as it came, since the engines of other releases may run from it.
    """
    source = (files(__package__) / "Login.java").read_bytes()
    home = prefix / f"siteseek-{hashlib.sha256(source).hexdigest()[:12]}"
    if not home.exists():
        with FileLock(prefix.parent / "install.lock"), tempfile.TemporaryDirectory(dir=prefix) as scratch:
            if not home.exists():
                _build_home(prefix, source, Path(scratch)).rename(home)
    return home


def _build_home(prefix: Path, source: bytes, scratch: Path) -> Path:
    home = scratch / "home"
    for name in ("bin", "lib", "plugins"):
        make_passable(home / name)
    network = shutil.copytree(prefix / HOME / "modules", home / "modules") / "transport-netty4"
    (scratch / "Login.java").write_bytes(source)
    libraries = f"{prefix / HOME / 'lib/*'}:{network / '*'}"
    done = subprocess.run(
        [(prefix / JAVA).with_name("javac"), "-proc:none", "-cp", libraries, "-d", "classes", "Login.java"],
        cwd=scratch,
        env={"LC_ALL": "C.UTF-8"},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise SiteseekError(
            f"The local engine's login could not be built: {' '.join(done.stderr.split())[:600]}\n"
            f"Check the free memory and disk space. Or delete {prefix}, and it is installed afresh."
        )
    archive = Path(shutil.make_archive(str(scratch / "login"), "zip", scratch / "classes"))
    archive.rename(network / "siteseek-login.jar").chmod(0o644)
    descriptor = network / "plugin-descriptor.properties"
    descriptor.write_text(f"{descriptor.read_text()}\nclassname=siteseek.Login\n")  # the last value counts
    return home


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
