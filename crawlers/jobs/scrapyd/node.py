"""A scrapyd that runs the installed Siteseek, with no egg: how it is set up, and how to find the one of `up`."""

import configparser
import contextlib
import shutil
import sys
from pathlib import Path

import msgspec

from catalog.engine.pidfile import PidFile
from sites.config import Config
from sites.drafts import write_whole

PROJECT = "siteseek"
KEPT_LOGS = 1000
COMMAND = (sys.executable, "-W", "ignore:pkg_resources", "-m", "scrapyd", "--pidfile=")


class Address(msgspec.Struct, frozen=True):
    host: str
    port: int
    user: str
    password: str
    format: int = 1

    @property
    def url(self) -> str:
        return f"http://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"

    def environment(self) -> dict[str, str]:
        """These outrank any scrapyd.conf on the machine, and no process list shows them."""
        return {
            "SCRAPYD_BIND_ADDRESS": self.host,
            "SCRAPYD_HTTP_PORT": str(self.port),
            "SCRAPYD_USERNAME": self.user,
            "SCRAPYD_PASSWORD": self.password,
            "SCRAPYD_UNIX_SOCKET_PATH": "",
        }


def prepare(folder: Path, jobs: int) -> None:
    """Write the settings of a scrapyd that will start in this folder. scrapy.cfg is the last file that it reads."""
    settings = configparser.ConfigParser()
    settings["settings"] = {PROJECT: "crawlers.settings"}
    settings["scrapyd"] = {
        "max_proc": str(jobs),
        "poll_interval": "0.25",
        "jobs_to_keep": str(KEPT_LOGS),
        "finished_to_keep": "1000",
        "logs_dir": "logs",
        "dbs_dir": "queue",
        "eggs_dir": "eggs",
        "items_dir": "",
        "jobs_dir": "",
        "unix_socket_path": "",
    }
    with (folder / "scrapy.cfg").open("w") as file:
        settings.write(file)


def drop_queue(folder: Path) -> None:
    """Of a scrapyd that has stopped."""
    shutil.rmtree(folder / "queue", ignore_errors=True)


def own_folder(config: Config) -> Path:
    return config.engine.data / "scrapyd"


def publish_address(folder: Path, address: Address) -> None:
    """For the web process. Only this user can read it."""
    write_whole(folder / "address.json", [msgspec.json.encode(address)])


def own_address(config: Config) -> Address | None:
    """None unless it runs: the password is never sent to a port that scrapyd has given up."""
    folder = own_folder(config)
    if PidFile(folder / "pid").pid():
        with contextlib.suppress(FileNotFoundError):
            return msgspec.json.decode((folder / "address.json").read_bytes(), type=Address)
    return None
