"""Real file servers on loopback. Each is a context manager, with a start's `url` and the `keys` of a site for it.

with Samba() as share:
    share.put({"hr/pay.txt": "Salaries"})
    share.add_to(siteseek, "files", roles=["staff"])
"""

import contextlib
import getpass
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.certificates import self_signed
from tests.support.programs import conda_program
from tests.support.supervised import eventually, unused_port

VARIABLE = "SHARE_PASSWORD"
PASSWORD = secrets.token_hex(12)
# Under root, the files are read as a user to whom their modes apply.
READER = "nobody" if os.geteuid() == 0 else getpass.getuser()


def _program(name, package):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    assert path, f"Install the package {package}, as .ci/run does."
    return path


class _Server:
    options = {}

    def __enter__(self):
        self.home, self.port = Path(tempfile.mkdtemp(prefix="share-", dir="/tmp")), unused_port()
        self.home.chmod(0o755)
        self.folder = self.home / "files"
        self.folder.mkdir()
        self.command = self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.home, ignore_errors=True)

    def start(self):
        with (self.home / "log").open("ab") as log:
            streams = {"stdin": subprocess.PIPE, "stdout": log, "stderr": log}
            self._process = subprocess.Popen(self.command, **streams, **self.options)
        eventually(self._listens)

    def _listens(self):
        assert self._process.poll() is None, (self.home / "log").read_text()
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def stop(self):
        """With its open connections."""
        if self._process.poll() is None:
            for process in [parent := psutil.Process(self._process.pid), *parent.children(recursive=True)]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.send_signal(signal.SIGKILL)
        self._process.communicate()

    @contextlib.contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def put(self, files):
        """Each was written a while ago."""
        for name, body in files.items():
            (file := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(body.encode() if isinstance(body, str) else body)
            os.utime(file, (time.time() - 60,) * 2)

    def delete(self, name):
        (self.folder / name).unlink()

    def add_to(self, installation, name="main", **keys):
        installation.env[VARIABLE] = PASSWORD
        installation.site(keys.pop("start", self.url), name, **{"roles": ["*"], **self.keys, **keys})


class Samba(_Server):
    """The share "team" needs the login, and "open" has the same files for guests."""

    options = {"start_new_session": True}  # as it ends, smbd signals its whole group

    def prepare(self):
        self.url = f"smb://127.0.0.1:{self.port}/team"
        self.keys = {"share": {"user": getpass.getuser(), "password_env": VARIABLE}}
        places = ("private dir", "lock directory", "state directory", "cache directory", "pid directory", "ncalrpc dir")
        lines = [
            "[global]",
            *(f"{place} = {self.home}" for place in places[:-1]),
            f"{places[-1]} = {self.home}/rpc",
            f"log file = {self.home}/log",
            f"smb ports = {self.port}",
            "interfaces = 127.0.0.1",
            "bind interfaces only = yes",
            "server role = standalone server",
            "disable netbios = yes",
            "load printers = no",
            "map to guest = Bad User",
            f"guest account = {READER}",
        ]
        for name, guests in (("team", "no"), ("open", "yes")):
            lines += [f"[{name}]", f"path = {self.folder}", f"force user = {READER}", f"guest ok = {guests}"]
        (settings := self.home / "smb.conf").write_text("\n".join(lines) + "\n")
        adding = [_program("pdbedit", "samba"), "-s", settings, "-a", "-t", "-u", getpass.getuser()]
        subprocess.run(adding, input=f"{PASSWORD}\n" * 2, text=True, check=True, capture_output=True)
        return [_program("smbd", "samba"), "--foreground", "--no-process-group", "-s", settings]


class OpenSsh(_Server):
    """The user's key has the password as its passphrase."""

    def prepare(self):
        for name, passphrase in (("host", ""), ("user", PASSWORD)):
            making = ["-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", self.home / name]
            subprocess.run([_program("ssh-keygen", "openssh-server"), *making], check=True)
        subsystem = "internal-sftp"
        if os.geteuid() == 0:
            Path("/run/sshd").mkdir(exist_ok=True)  # as its service does
            subsystem = f"/usr/bin/setpriv --reuid={READER} /usr/lib/openssh/sftp-server"
        self.url = f"sftp://127.0.0.1:{self.port}{self.folder}"
        printed = subprocess.check_output(["ssh-keygen", "-l", "-f", self.home / "host.pub"], text=True)
        self.fingerprint = printed.split()[1]
        self.known_host = f"[127.0.0.1]:{self.port} {(self.home / 'host.pub').read_text()}"
        self.login = {"user": getpass.getuser(), "key_file": str(self.home / "user"), "password_env": VARIABLE}
        self.keys = {"share": self.login | {"host_keys": self.fingerprint}}
        lines = [
            f"ListenAddress 127.0.0.1:{self.port}",
            f"HostKey {self.home}/host",
            f"AuthorizedKeysFile {self.home}/user.pub",
            f"Subsystem sftp {subsystem}",
            *("PidFile none", "StrictModes no", "UsePAM no"),
        ]
        (self.home / "sshd_config").write_text("\n".join(lines) + "\n")
        return [_program("sshd", "openssh-server"), "-D", "-e", "-f", self.home / "sshd_config"]


class WebDav(_Server):
    def __init__(self, login="basic"):
        self._login = login

    def prepare(self):
        self_signed(self.home)
        self.url = f"davs://127.0.0.1:{self.port}/dav"
        self.keys = {"share": {"user": "crawler", "password_env": VARIABLE}, "ca_file": f"{self.home}/certificate.pem"}
        digest = self._login == "digest"
        settings = {
            "host": "127.0.0.1",
            "port": self.port,
            "ssl_certificate": f"{self.home}/certificate.pem",
            "ssl_private_key": f"{self.home}/key.pem",
            "provider_mapping": {"/dav": str(self.folder)},
            "http_authenticator": {"accept_basic": not digest, "accept_digest": digest, "default_to_digest": digest},
            "simple_dc": {"user_mapping": {"*": {"crawler": {"password": PASSWORD}}}},
        }
        (self.home / "dav.json").write_text(json.dumps(settings))
        return [sys.executable, "-m", "wsgidav.server.server_cli", "-q", "--config", self.home / "dav.json"]


class Minio(_Server):
    def prepare(self):
        self_signed(self.home)
        (self.home / "certs").mkdir()
        shutil.copy(self.home / "certificate.pem", self.home / "certs/public.crt")
        shutil.copy(self.home / "key.pem", self.home / "certs/private.key")
        self.url, self.endpoint = "s3://team/docs", f"https://127.0.0.1:{self.port}"
        self.keys = {
            "share": {"user": "crawler", "password_env": VARIABLE, "endpoint": self.endpoint},
            "ca_file": f"{self.home}/certificate.pem",
        }
        quiet = dict.fromkeys(("MINIO_UPDATE", "MINIO_BROWSER"), "off")
        self.options = {
            "env": {"MINIO_ROOT_USER": "crawler", "MINIO_ROOT_PASSWORD": PASSWORD, "HOME": self.home} | quiet
        }
        where = ["--address", f"127.0.0.1:{self.port}", "--certs-dir", self.home / "certs"]
        return [conda_program("minio", "minio-server"), "server", "--quiet", *where, self.folder]

    def start(self):
        from botocore.exceptions import ClientError
        from botocore.session import get_session

        super().start()
        login = {"aws_access_key_id": "crawler", "aws_secret_access_key": PASSWORD, "verify": self.keys["ca_file"]}
        self.client = get_session().create_client("s3", "us-east-1", endpoint_url=self.endpoint, **login)

        def has_bucket():
            with contextlib.suppress(ClientError):  # it listens before it is ready
                return self.client.list_buckets()["Buckets"] or self.client.create_bucket(Bucket="team")

        eventually(has_bucket)

    def put(self, files):
        for name, body in files.items():
            self.client.put_object(Bucket="team", Key=f"docs/{name}", Body=body)

    def delete(self, name):
        self.client.delete_object(Bucket="team", Key=f"docs/{name}")
