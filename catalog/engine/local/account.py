"""The user that the engine runs as. OpenSearch refuses root, so root lends it to `nobody`."""

import os
import pwd
import subprocess
from pathlib import Path
from typing import Any

from sites.errors import ConfigError

UNPRIVILEGED = "nobody"


def process_options() -> dict[str, Any]:
    if os.geteuid() != 0:
        return {}
    try:
        account = pwd.getpwnam(UNPRIVILEGED)
    except KeyError:
        raise ConfigError(f'The local engine refuses root. Add the user "{UNPRIVILEGED}", or run as another.') from None
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def hand_over(folder: Path) -> None:
    """Give a folder and all in it to the engine's user, and close it to everyone else."""
    folder.chmod(0o700)
    if (account := process_options()) and folder.stat().st_uid != account["user"]:
        # The folder itself comes last, so that its owner shows that the work was finished.
        for path in (*folder.rglob("*"), folder):
            os.lchown(path, account["user"], account["group"])


def check_owner(folder: Path) -> None:
    """Root would otherwise hand a user's indices to `nobody`, and lock that user out."""
    if (owner := folder.stat().st_uid) != os.geteuid():
        raise ConfigError(
            f"{folder} belongs to the user with the id {owner}. Run Siteseek as that user, or change engine.data."
        )


def check_reach(folder: Path, remedy: str) -> None:
    if (account := process_options()) and subprocess.run(["test", "-x", folder], **account).returncode:
        raise ConfigError(
            f'Under root the local engine runs as "{UNPRIVILEGED}", who cannot enter {folder}. '
            f"Set {remedy} to a folder that this user can reach, or run Siteseek as an ordinary user."
        )
