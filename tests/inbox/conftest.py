import pytest

from tests.inbox.desk import Desk


@pytest.fixture
def desk(commander):
    return Desk(commander)
