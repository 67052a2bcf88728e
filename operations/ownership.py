"""Ties a database that lies outside the home to one home.

Rows name the home's files and running agents. A server in another home would find none of them, and would
mark them as gone. So a home has a random id in a file, which moves with it, and the database records that id.
A copy of a home has the same id, so a server also counts a heartbeat there. No lock is held on a connection,
since a pooler shares those.
"""

import contextlib
import socket
import time
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import Error as DatabaseFailure
from django.db import connection
from django.db.models import F

from common import home
from common.errors import Conflict
from core import audit, nodes
from core.background import Loop
from node.launches.places import Places
from operations.models import DatabaseOwner
from sessions_app.models import Launch

ID_FILE = "home-id.token"
HEARTBEAT_S = 3.0
MISSED_BEATS = 3
ADVICE = "Set COMMANDER_HOME to that home, or give this one a database of its own."
CLAIM_ADVICE = f"{ADVICE} If that home is lost, or this database is a copy, run `commander claim`."


class OtherHome(Conflict):
    """The database belongs to another home."""

    code = "OTHER_HOME"


def is_shareable() -> bool:
    """Whether another home could be given the same database."""
    return connection.vendor != "sqlite" or Path(connection.settings_dict["NAME"]).parent != settings.HOME


def require() -> None:
    """Refuses a home that is not the database's. A new database, or a home that has moved, is recorded."""
    if not is_shareable():
        return
    owner = DatabaseOwner.objects.first()
    if owner is None:
        _refuse_unknown_launches()
    elif _identity() == {name: getattr(owner, name) for name in _identity()}:
        return
    else:
        _refuse_other_id(owner)
        _refuse_live_agents(owner)
        _refuse_while_serving(owner)
    _record(replacing=owner)


def refuse_stranger() -> None:
    """Refuses another home for a command that writes or copies files. It records nothing."""
    if is_shareable() and (owner := DatabaseOwner.objects.first()):
        _refuse_other_id(owner)


def claim(*, actor: audit.Actor) -> None:
    """Makes this home the database's, unless another is serving it."""
    if not is_shareable():
        return
    if owner := DatabaseOwner.objects.first():
        _refuse_while_serving(owner)
    _record(replacing=owner)
    audit.record(actor, "database.claim", str(settings.HOME), before=owner.path if owner else None)


def claim_restored() -> None:
    """Makes this home the owner of a restored database.

    A backup's row names the home that it was made in, which has a database of its own.
    """
    DatabaseOwner.objects.all().delete()
    if is_shareable():
        _record(replacing=None)


@contextlib.contextmanager
def heartbeat() -> Iterator[None]:
    """Shows copies of this home that the database is being served."""
    if not is_shareable():
        yield
        return
    ours = DatabaseOwner.objects.filter(**_identity())

    def beat() -> float:
        try:
            ours.update(is_serving=True, beats=F("beats") + 1)
        except DatabaseFailure:  # the server's other threads report it
            connection.close()
        return HEARTBEAT_S

    beat()
    try:
        with Loop("database's heartbeat", beat).running():
            yield
    finally:
        with contextlib.suppress(DatabaseFailure):
            connection.close()  # it has been idle for as long as the server ran
            ours.update(is_serving=False)


def _identity() -> dict[str, str]:
    home_id = home.stored_secret(settings.HOME / ID_FILE)[:64]
    return {"home_id": home_id, "path": str(settings.HOME), "host": socket.gethostname()}


def _record(*, replacing: DatabaseOwner | None) -> None:
    """Records this home as the owner. Of two homes that do this at once, one is refused."""
    if replacing is None:
        DatabaseOwner.objects.get_or_create(pk=1, defaults=_identity())
    else:
        unchanged = DatabaseOwner.objects.filter(beats=replacing.beats)
        unchanged.update(**_identity(), is_serving=False, beats=F("beats") + 1)
    if winner := DatabaseOwner.objects.exclude(**_identity()).first():
        raise OtherHome(f"This database has just been taken by the home {winner}. {ADVICE}")


def _running_launches() -> list[str]:
    return [
        str(launch.pk) for launch in Launch.objects.filter(state=Launch.State.RUNNING, host=None).only("pk")
    ]


def _refuse_unknown_launches() -> None:
    """Refuses a database whose running sessions this home does not know.

    A database from before homes had ids shows its home only by the sessions that it has running.
    """
    launches = _running_launches()
    if launches and not any(nodes.local().launches.has_files(launch) for launch in launches):
        raise OtherHome(f"This database has running sessions that another home started. {CLAIM_ADVICE}")


def _is_in_our_place(owner: DatabaseOwner) -> bool:
    """Whether the owner had this home's place. Then the home was emptied or put back."""
    return (owner.host, owner.path) == (socket.gethostname(), str(settings.HOME))


def _refuse_other_id(owner: DatabaseOwner) -> None:
    if owner.home_id != _identity()["home_id"] and not _is_in_our_place(owner):
        raise OtherHome(f"This database belongs to the home {owner}, not to {settings.HOME}. {CLAIM_ADVICE}")


def _refuse_live_agents(owner: DatabaseOwner) -> None:
    sockets = (Places(Path(owner.path), launch).socket for launch in _running_launches())
    is_reachable = owner.host == socket.gethostname() and not _is_in_our_place(owner)
    if is_reachable and any(map(_is_listening, sockets)):
        raise OtherHome(
            f"This database has agents that are still running in the home {owner}. {CLAIM_ADVICE}"
        )


def _is_listening(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        return probe.connect_ex(str(path)) == 0


def _refuse_while_serving(owner: DatabaseOwner) -> None:
    """Refuses while another server uses the database.

    A server that was killed still shows as serving, so this waits to see its heartbeat go on or not.
    """
    deadline = time.monotonic() + MISSED_BEATS * HEARTBEAT_S
    while owner.is_serving and time.monotonic() < deadline:
        if DatabaseOwner.objects.exclude(beats=owner.beats).exists():
            raise OtherHome(
                f"Another Commander is serving this database from the home {owner}. Stop it first."
            )
        time.sleep(HEARTBEAT_S / 10)
