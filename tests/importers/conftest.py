import pytest

from tests.importers.newsroom import Newsroom


@pytest.fixture
def newsroom(tmp_path):
    return Newsroom(tmp_path)
