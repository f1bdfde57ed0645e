"""The cookies that say who a visitor is."""

from typing import Any

from flask import Response, request

from webui.serving.context import current


def set_cookie(response: Response, name: str, value: str, path: str = "", **lifetime: Any) -> None:
    """An empty value deletes it. With no lifetime it lasts until the browser is closed."""
    response.set_cookie(
        name,
        value,
        path=request.script_root + path or "/",
        secure=current().origin.startswith("https:"),
        httponly=True,
        samesite="Lax",
        **(lifetime if value else {"expires": 0}),
    )
