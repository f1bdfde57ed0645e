"""A program that installs conda packages: `python -m catalog.engine.local.download CHANNEL PREFIX CACHE PACKAGE...`.

It is a process of its own so that it has its own umask, ends at once on Ctrl-C, and gives its memory back.
"""

import asyncio
import os
import signal
import sys
from pathlib import Path

import rattler


async def download(channel: str, prefix: Path, cache: Path, packages: list[str]) -> None:
    client = rattler.Client.default_client()
    records = await rattler.solve(
        [channel],
        packages,
        gateway=rattler.Gateway(cache_dir=cache / "repodata", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache / "packages", client=client, execute_link_scripts=False)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        asyncio.run(download(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:]))
    except Exception as error:  # rattler's errors have no common base
        print(error, flush=True)
        os._exit(1)
    os._exit(0)  # rattler's threads outlive its work, and may crash an interpreter that is shutting down
