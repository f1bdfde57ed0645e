"""Replace a file so that a reader, or a start after a crash, finds the old one or the new one, and never a part."""

import os
import secrets
from collections.abc import Callable, Iterable
from pathlib import Path


def write_whole(
    target: Path,
    pieces: Iterable[bytes],
    mode: int = 0o600,
    *,
    owner_of: Path | None = None,
    before_rename: Callable[[Path], object] | None = None,
) -> None:
    """If anything raises, the target is untouched and no draft is left. The umask applies to `mode`.

    Root gives the file to the owner of `owner_of`, so that a command under sudo does not lock the service out.
    """
    draft = target.with_name(f".siteseek-{secrets.token_hex(4)}.part")
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines(pieces)
            file.flush()
            if owner_of and os.geteuid() == 0:
                os.fchown(descriptor, owner_of.stat().st_uid, owner_of.stat().st_gid)
            os.fsync(descriptor)
        if before_rename:
            before_rename(draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
