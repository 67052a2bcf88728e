import pytest

from tests.inbox.desk import Desk
from tests.inbox.receiver import Receiver


@pytest.fixture
def desk(commander):
    return Desk(commander)


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver
