"""Programs that tests run, and that Debian does not have."""

import shutil
import subprocess
import sys

from filelock import FileLock

from sites.locations import cache_folder, make_passable
from sites.settings.engine import EngineSettings


def conda_program(name, package=None):
    """The one on PATH, or else conda-forge's, installed once beside the engine."""
    if found := shutil.which(name):
        return found
    prefix = cache_folder() / name.removesuffix("-server")
    make_passable(prefix.parent)
    with FileLock(prefix.parent / "install.lock"):
        if not (prefix / "siteseek-installed").exists():
            where = [EngineSettings().mirror, prefix, prefix.parent / "downloads"]
            subprocess.run([sys.executable, "-m", "catalog.engine.local.download", *where, package or name], check=True)
            (prefix / "siteseek-installed").touch()
    return str(prefix / "bin" / name)
