"""A start on another machine's disk, and how to log in there."""

from typing import Annotated, NamedTuple, Self
from urllib.parse import quote, unquote, urlsplit

import regex
from pydantic import AfterValidator, Field, model_validator

from sites.settings.base import LocalPath, OneOrMany, Settings, Variable, WebUrl

ENTRY_POINT_GROUP = "siteseek.sources"
WEBDAV = {"davs": "https", "webdavs": "https", "dav": "http", "webdav": "http"}
# Each scheme's module in crawlers.sources.shares, which is also the name of its extra.
BUILT_IN = {"smb": "smb", "sftp": "sftp", "s3": "s3"} | dict.fromkeys(WEBDAV, "webdav")

_URL = regex.compile(r"(?!https?:|file:)([a-z][a-z0-9+.-]*)://([^/]*)(.*)", regex.IGNORECASE | regex.DOTALL)


class Location(NamedTuple):
    """A share's URL in parts. It has no query or fragment, so "?" and "#" belong to a name."""

    scheme: str
    authority: str  # the host and the port, or a bucket
    path: str  # decoded, and without a last slash

    @classmethod
    def of(cls, text: str) -> Self | None:
        r"""None for a web URL or a local path. \\server\share stands for smb://server/share."""
        if text.startswith("\\\\"):
            text = "smb:" + text.replace("%", "%25").replace("\\", "/")
        if not (match := _URL.fullmatch(text)):
            return None
        return cls(match[1].lower(), match[2].lower(), unquote(match[3]).rstrip("/"))

    @property
    def host(self) -> str:
        return urlsplit(f"//{self.authority}").hostname or ""

    @property
    def port(self) -> int | None:
        return urlsplit(f"//{self.authority}").port

    @property
    def public(self) -> str:
        """Where a visitor finds it. Browsers open WebDAV as the web."""
        return str(self._replace(scheme=WEBDAV.get(self.scheme, self.scheme)))

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}{quote(self.path)}"


def check_share(location: Location) -> str:
    """No message repeats the URL, which may hold a password."""
    from importlib.metadata import entry_points

    if not regex.fullmatch(r"(?:[\w.-]*|\[[0-9a-f:.]+\])(?::(?!0)\d{1,5})?", location.authority):
        raise ValueError("give a host and a port, but no user or password: those are share.user and share.password_env")
    _ = location.port  # it refuses one that is out of range
    if location.scheme not in BUILT_IN and not entry_points(group=ENTRY_POINT_GROUP, name=location.scheme):
        raise ValueError(
            f"{location.scheme}:// cannot be read; a URL starts with http://, https://, smb://, sftp://, s3:// or davs://"
        )
    if location.scheme in BUILT_IN and not location.host:
        raise ValueError(f"give a host or a bucket after {location.scheme}://")
    if location.scheme == "smb" and not location.path:
        raise ValueError("name the share too, as in smb://files.example.org/team")
    if not {"", ".", ".."}.isdisjoint(location.path.split("/")[1:]):
        raise ValueError('write the path without "..", "." and double slashes')
    return str(location)


def _check_fingerprint(text: str) -> str:
    if not (match := regex.search(r"SHA256:[A-Za-z0-9+/]{43}", text)):
        raise ValueError('give a fingerprint that starts with "SHA256:", as `ssh-keygen -l -f` prints it')
    return match[0]


class Share(Settings):
    user: str | None = Field(None, description="The user, or S3's access key id. Left out: a guest.")
    password_env: Variable | None = Field(
        None, description="The environment variable with the password, S3's secret key, or the passphrase of key_file."
    )
    key_file: LocalPath | None = Field(None, description="SFTP: the user's private key.")
    host_keys: Annotated[list[Annotated[str, AfterValidator(_check_fingerprint)]], OneOrMany] = Field(
        [],
        description='SFTP: the fingerprints that the server may have, as "SHA256:...". Left out: known_hosts decides.',
    )
    known_hosts: LocalPath | None = Field(None, description="SFTP: a file in place of ~/.ssh/known_hosts.")
    endpoint: WebUrl | None = Field(None, description="S3: the server, unless it is Amazon's.")
    region: str | None = Field(None, description="S3: the bucket's region.")
    aws_login: bool = Field(
        False, description="S3: log in as AWS's own tools do, by their variables, their files or the machine's role."
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.user) != bool(self.password_env or self.key_file):
            raise ValueError("a login needs both a user and its password_env or key_file")
        if self.user and self.aws_login:
            raise ValueError("give either a user or aws_login")
        return self


class ShareSettings(Settings):
    share: Share = Field(default_factory=Share, description="How to log in to the shares in start.")
