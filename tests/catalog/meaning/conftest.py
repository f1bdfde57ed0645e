import pytest

from tests.support.meaning import Town


@pytest.fixture
def town(tmp_path, engine):
    return Town(tmp_path, engine)
