import contextlib

import pytest

from catalog.engine.client import Engine
from tests.faults.proxy import EngineProxy


@pytest.fixture
def proxy(engine):
    with contextlib.closing(EngineProxy(engine.url)) as proxy:
        proxy.engine = Engine(proxy.url, engine.settings)
        yield proxy
