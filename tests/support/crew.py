"""A real Valkey, and real `siteseek worker` nodes that crawl with an Installation."""

import contextlib
import secrets
import subprocess

import psutil
from valkey import Valkey, ValkeyError

from tests.support.programs import conda_program
from tests.support.supervised import Background, eventually, unused_port


class ValkeyServer:
    def __init__(self, folder):
        self.folder, self.port, self.password = folder, unused_port(), secrets.token_hex(12)
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = Valkey.from_url(self.url, password=self.password, decode_responses=True)
        self.start()

    def start(self):
        """With the data of the last SAVE, if there was one."""
        settings = self.folder / "valkey.conf"
        settings.write_text(f'bind 127.0.0.1\nport {self.port}\nsave ""\nrequirepass {self.password}\n')
        self.process = subprocess.Popen(
            [conda_program("valkey-server"), settings], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        eventually(self._answers)

    def _answers(self):
        assert self.process.poll() is None, "Valkey did not start."
        with contextlib.suppress(ValkeyError):
            return self.client.ping()

    def kill(self):
        self.process.kill()
        self.process.wait()


class Crew:
    """A context manager. It adds its tables to the installation, whose sites may then have `spread = true`."""

    def __init__(self, installation, workers=2, silence=10):
        self._installation, self._count, self._silence = installation, workers, silence

    def __enter__(self):
        siteseek = self._installation
        with contextlib.ExitStack() as stack:
            self.valkey = ValkeyServer(siteseek.folder)
            stack.callback(self.valkey.kill)
            siteseek.env |= {"VALKEY_PASSWORD": self.valkey.password, "WORKER_PASSWORD": secrets.token_hex(12)}
            ports = [unused_port() for _ in range(self._count)]
            self.urls = [f"http://127.0.0.1:{port}" for port in ports]
            siteseek.tables["engine"].setdefault("data", "data")
            siteseek.tables["scrapyd"] = {"workers": self.urls, "user": "crew", "password_env": "WORKER_PASSWORD"}
            siteseek.tables["valkey"] = {
                "url": self.valkey.url,
                "password_env": "VALKEY_PASSWORD",
                "silence": self._silence,
            }
            siteseek.save()
            self.workers = [stack.enter_context(Background(siteseek, "worker", "--port", str(port))) for port in ports]
            for worker in self.workers:
                worker.wait_for("takes jobs")
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def jobs(self):
        """The processes that crawl on the nodes."""
        return [job for worker in self.workers for job in worker.children("join=yes")]

    def members(self):
        """The ids of the processes that the board has heard from, in a crawl that is under way."""
        names = [name for key in self.valkey.client.keys("*:heard") for name in self.valkey.client.hkeys(key)]
        return {int(name.split(":")[-2]) for name in names}

    def lead(self):
        """The leading process, or None."""
        for key in self.valkey.client.keys("*:crawl"):
            if name := self.valkey.client.hget(key, "lead"):
                with contextlib.suppress(psutil.NoSuchProcess):
                    return psutil.Process(int(name.split(":")[-2]))
        return None
