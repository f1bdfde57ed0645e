from pathlib import Path

import pytest

from sites.folders import Folder
from sites.private_keys import holds_private_key

FOLDER = Folder(Path("/srv/share"), "file:///srv/share/", ())
BODY = "Qm9ndXM" * 9


@pytest.mark.parametrize(
    "name", ["$RECYCLE.BIN", "$Recycle.Bin", "#recycle", "@Recycle", "~SNAPSHOT", "#snapshot", "Lost+Found", "@eaDir"]
)
def test_bins_and_snapshots_at_any_depth(name):
    assert all(name in FOLDER.refusal(path) for path in (f"{name}/", f"{name}/a.txt", f"hr/{name}/old/a.txt"))


def test_keys_by_name_and_no_innocent_neighbours():
    assert all("private key" in FOLDER.refusal(path) for path in ("it/id_rsa", "ID_ED25519.bak", "vpn.P12", "a.ppk"))
    innocent = ("recycle/a.txt", "Recycler/a.txt", "snapshots/a.txt", "lost+found.txt", "id_rsa-howto.txt", "talk.key")
    assert not any(map(FOLDER.refusal, innocent))


@pytest.mark.parametrize("kind", ["RSA PRIVATE KEY", "PRIVATE KEY", "openssh private key", "PGP PRIVATE KEY BLOCK"])
def test_keys_by_text(kind):
    assert holds_private_key(f"Notes\n-----BEGIN {kind}-----\nProc-Type: 4,ENCRYPTED\n\n{BODY}\n")
    assert holds_private_key(f'{{"key": "-----BEGIN {kind}-----\\n{BODY}\\n"}}')
    assert not holds_private_key(f"The file starts with -----BEGIN {kind}----- and ends with -----END {kind}-----.")
    assert not holds_private_key(f"-----BEGIN CERTIFICATE-----\n{BODY}\nKeep the private key elsewhere.")


def test_keys_of_putty():
    assert holds_private_key(f"PuTTY-User-Key-File-3: ssh-rsa\nPublic-Lines: 1\n{BODY}\nPrivate-Lines: 1\n{BODY}")
