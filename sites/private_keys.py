"""Recognise a private key, by the name of its file or by its text."""

import re

HOLDS_A_KEY = "It holds a private key, and such files are never indexed."

_NAME = re.compile(
    r"(?:id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|ssh_host_\w+_key)(?:\.(?:bak|old|txt))?|.*\.(?:ppk|p12|pfx|jks|keystore)",
    re.IGNORECASE,
)
# The key itself must follow its label: a guide that only quotes the label is no key.
_TEXT = re.compile(
    r"begin [a-z0-9 ]{0,30}private key(?: block)? ?[-–—]+(?:.{0,300}?[a-z0-9+/]{40}|\s*[a-z0-9+/=]+\s*[-–—]+ ?end )"
    r"|putty-user-key-file-\d: .{0,4000}?private-lines: \d"
    r"|age-secret-key-1[a-z0-9]{58}",
    re.DOTALL,
)
_LABELS = ("private key", "private-lines", "age-secret-key")


def is_key_file(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def holds_private_key(text: str) -> bool:
    """PEM, OpenSSH, PGP, PuTTY or age, anywhere in the text."""
    text = text.lower()
    return any(label in text for label in _LABELS) and bool(_TEXT.search(text))
