"""Who the crawler is to a share, and how it knows the server."""

import subprocess
import sys

import pytest

from sites.errors import ConfigError, SiteseekError
from tests.support.shares import PASSWORD, VARIABLE, WebDav

pytestmark = pytest.mark.slow

FILES = {"a.txt": "alder"}


def refusal(share, /, **keys):
    with pytest.raises(SiteseekError) as raised:
        share.reader(**keys).listed()
    assert PASSWORD not in str(raised.value)
    return str(raised.value)


def test_a_wrong_or_missing_secret_is_named_even_beside_a_session_that_works(share, monkeypatch):
    share.put(FILES)
    assert share.reader().read("a.txt") == b"alder"
    monkeypatch.setenv(VARIABLE, "not the password")
    assert "share." in (cause := refusal(share)) and "not the password" not in cause
    monkeypatch.delenv(VARIABLE)
    assert f"{VARIABLE} is not set" in refusal(share)
    guest = {key: value for key, value in share.server.keys["share"].items() if key in ("endpoint", "host_keys")}
    assert "share.user" in refusal(share, share=guest)


@pytest.mark.parametrize("protocol", ["s3", "webdav"])
def test_a_certificate_is_verified(corner, protocol):
    (share := corner(protocol)).put(FILES)
    assert "certificate" in refusal(share, ca_file=None).lower()


def test_a_host_key_is_verified(corner, tmp_path, monkeypatch):
    (share := corner("sftp")).put(FILES)
    server, known = share.server, tmp_path / ".ssh/known_hosts"
    monkeypatch.setenv("HOME", str(tmp_path))
    assert f"is unknown: ssh-ed25519 {server.fingerprint}" in refusal(share, share=server.login)
    assert "is not in share.host_keys" in refusal(share, share=server.login | {"host_keys": "SHA256:" + "A" * 43})

    known.parent.mkdir()
    other = (server.home / "user.pub").read_text()
    known.write_text(f"[127.0.0.1]:{server.port} {other}")
    assert "is not the one in known_hosts" in refusal(share, share=server.login)
    known.write_text(f"@revoked {server.known_host}{server.known_host}")
    assert "is unknown" in refusal(share, share=server.login)

    known.write_text(server.known_host)
    subprocess.run(["ssh-keygen", "-H", "-f", known], check=True, capture_output=True)
    saved = f"\ufeff# ours\n@cert-authority *.example.org {other}damaged ssh-rsa line\n\n{known.read_text()}"
    known.write_text(saved, newline="\r\n")
    assert share.reader(share=server.login).read("a.txt") == b"alder"


def test_a_guest_reads_an_open_share_and_a_wrong_name_is_told(corner):
    (share := corner("smb")).put(FILES)
    assert share.reader(start=share.url.replace("/team/", "/open/"), share={}).read("a.txt") == b"alder"
    assert "does not exist" in refusal(share, start=share.url.replace("/team/", "/taem/"))
    assert "login was refused" in refusal(share, share={"user": "mistyped", "password_env": VARIABLE})


def test_a_file_that_someone_has_open_is_read_and_not_locked(corner):
    import smbclient

    (share := corner("smb")).put(FILES)
    login = {"username": share.server.keys["share"]["user"], "password": PASSWORD, "connection_cache": {}}
    path = share.url.removeprefix("smb:").replace(f":{share.server.port}", "") + "/a.txt"
    with smbclient.open_file(path, "rb", share_access="r", port=share.server.port, **login):
        assert share.reader().read("a.txt") == b"alder"


def test_the_variables_of_aws_are_used_only_when_asked_for(corner, monkeypatch):
    (share := corner("s3")).put(FILES)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "crawler")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", PASSWORD)
    where = {"endpoint": share.server.endpoint}
    assert "Access Denied" in refusal(share, share=where)
    assert share.reader(share=where | {"aws_login": True}).read("a.txt") == b"alder"


def test_webdav_may_ask_for_a_digest(corner):
    with WebDav("digest") as server:
        (share := corner(server)).put(FILES)
        assert share.reader().read("a.txt") == b"alder"


def test_a_missing_extra_is_named(corner, monkeypatch):
    monkeypatch.setitem(sys.modules, "smbclient", None)
    monkeypatch.delitem(sys.modules, "crawlers.sources.shares.smb", raising=False)
    with pytest.raises(ConfigError, match=r"siteseek\[smb\]"):
        corner("smb").reader().listed()
