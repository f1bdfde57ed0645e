"""What a provider's claims say of a person."""

from collections.abc import Mapping
from typing import Any

Claims = Mapping[str, Any]


def name_in(claims: Claims) -> str:
    names = (claims.get(key) for key in ("name", "preferred_username", "email", "sub"))
    return next((name.strip()[:100] for name in names if isinstance(name, str) and name.strip()), "")


def values_of(claims: Claims, name: str) -> list[str] | None:
    """None if there is no such claim. Providers send a list, one value alone, or a table whose keys are the values."""
    if name == "email" and claims.get("email_verified") not in (True, "true"):
        return None  # many providers let people type any address
    found = _find(claims, name)
    values = found if isinstance(found, list | dict) else [found]
    return None if found is None else [str(value) for value in values if type(value) in (str, int) and value != ""]


def _find(claims: object, name: str) -> object:
    """A name may have dots of its own, as a URL does."""
    if not isinstance(claims, Mapping):
        return None
    if name in claims:
        return claims[name]
    inner = (_find(value, name[len(key) + 1 :]) for key, value in claims.items() if name.startswith(f"{key}."))
    return next((each for each in inner if each is not None), None)
