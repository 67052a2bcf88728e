import pytest

from common import home
from core import changes, doorbells
from tests.support.waiting import wait_for


@pytest.fixture
def rings(settings, tmp_path, monkeypatch):
    """What the server's doorbell has heard."""
    settings.HOME = tmp_path
    monkeypatch.setattr(doorbells, "CHECK_S", 0.05)
    heard = []
    with doorbells.Doorbell(doorbells.SERVER, heard.append).running():
        wait_for(lambda: heard, "the doorbell to listen")
        yield heard


def test_a_write_outside_the_server_rings_once_it_is_committed(db, rings, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        changes.announce("projects", "accounts")
        assert not any(rings)

    wait_for(lambda: {"projects", "accounts"} in rings, "the ring")


def test_a_deleted_socket_is_made_again(rings, tmp_path):
    (home.socket_folder(tmp_path) / "server-doorbell.sock").unlink()
    wait_for(lambda: len(rings) == 2, "the doorbell to listen again")

    doorbells.ring([doorbells.SERVER], ["vault"])

    wait_for(lambda: {"vault"} in rings, "the ring")
