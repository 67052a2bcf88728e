"""What each release stored still opens. Never change a folder here to make a test pass."""

import json
from pathlib import Path

import pytest
from django.core.management import call_command

from node.holder import protocol
from tests.released.reading import served, served_lists

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/served.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@each_release
@pytest.mark.smoke
def test_its_backup_restores_and_serves_the_same(make_commander, release):
    commander = make_commander(fresh=True)

    restored = commander.run("restore", release / "backup.tar.zst")

    assert restored.returncode == 0, restored.stderr
    assert served(commander.start()) == json.loads((release / "served.json").read_text())
    for kept in release.glob("lists.json"):  # the first release had none of these lists
        lists = json.loads(kept.read_text())
        assert served_lists(commander, {path: rows[0].keys() for path, rows in lists.items()}) == lists


@each_release
def test_its_persona_file_imports(admin, release):
    call_command("personas", "import", release / "keeper.md", "--yes")

    kept = json.loads((release / "served.json").read_text())["persona"]
    assert admin.get("/api/personas/keeper").data["current_prompt"] == kept


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda folder: folder.name)
def test_its_workflow_file_imports(admin, release):
    call_command("personas", "import", release / "workflows", "--yes")

    [kept] = json.loads((release / "lists.json").read_text())["/workflows/kept"]
    assert admin.get("/api/workflows/kept").data["steps"] == kept["steps"]


def test_a_running_holder_of_protocol_1_is_understood():
    assert protocol.greeting() == b"\x01\0\0\0\x02\0\x01"
    assert {kind.name: kind.value for kind in protocol.FrameKind}.items() >= {
        "WATCH": 10,
        "SCREEN": 11,
        "TYPE_ONCE": 12,
        "HAS_TYPED": 13,
        "STOP": 14,
        "INPUT": 20,
        "RESIZE": 21,
        "ACK": 22,
        "RESULT": 30,
        "REFUSED": 31,
        "SNAPSHOT": 32,
        "OUTPUT": 33,
        "OWNER": 34,
    }.items()
    assert [shape.format for shape in (protocol.SIZE, protocol.ACK, protocol.TYPE_ONCE)] == [
        "!HH?",
        "!I",
        "!dB",
    ]
