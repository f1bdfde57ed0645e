"""From a URL as `siteseek engine start` prints it, with a login or without, to a connection."""

import os
from urllib.parse import unquote, urlsplit

import urllib3

from catalog.engine.client import Engine
from sites.settings.engine import EngineSettings


def engine_at(url, **keys):
    """The password goes into this process's environment, where the commands that a test runs find it too."""
    parts = urlsplit(url)
    plain = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    if parts.username:
        variable = f"TEST_ENGINE_PASSWORD_{parts.port}"
        os.environ[variable] = unquote(parts.password)
        keys |= {"user": unquote(parts.username), "password_env": variable}
    return Engine(plain, EngineSettings(url=plain, **keys))


def login_to_forward(seen, upstream):
    """A proxy's header: the login in its upstream URL, or else the one that it was sent."""
    parts = urlsplit(upstream)
    if parts.username:
        return urllib3.make_headers(basic_auth=f"{unquote(parts.username)}:{unquote(parts.password)}")
    return {"Authorization": seen.headers["Authorization"]} if seen.headers["Authorization"] else {}
