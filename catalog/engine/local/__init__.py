"""The OpenSearch that Siteseek installs and runs when the owner brings no engine."""

from catalog.engine.local.connection import LocalConnection
from catalog.engine.local.node import LocalEngine

__all__ = ["LocalConnection", "LocalEngine"]
