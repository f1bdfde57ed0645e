"""Whom a TLS connection trusts."""

import functools
import ssl
from pathlib import Path

from sites.errors import ConfigError


@functools.cache
def tls_context(ca_file: Path | None) -> ssl.SSLContext:
    """The system's authorities, and the one in `ca_file`. The certificate and its name are always verified."""
    return trust(ssl.create_default_context(), ca_file) if ca_file else ssl.create_default_context()


def trust(context: ssl.SSLContext, ca_file: Path, key: str = "ca_file") -> ssl.SSLContext:
    """Add the owner's authority to a context. `key` names the setting."""
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        raise ConfigError(f"{key}: {ca_file} is not a readable PEM file ({error}).") from None
    # From 3.13 on Python demands extensions that an authority made with plain `openssl req -x509` lacks.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
