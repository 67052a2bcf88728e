"""What the wiring file and the background loops promise."""

import re

from commander_site import APPS_ROOT
from core import background, options
from tests.support.waiting import wait_for


def test_every_option_in_the_source_is_wired():
    files = [path for app in APPS_ROOT.glob("*/apps.py") for path in app.parent.rglob("*.py")]
    source = "".join(path.read_text() for path in files)
    assert set(re.findall(r'= Option\(\s*"(\w+)"', source)) == set(options.declared)


def test_a_loop_logs_each_different_failure_once(monkeypatch, caplog):
    monkeypatch.setattr(background, "RETRY_S", 0)
    outcomes = [OSError("row 1 is gone"), OSError("row 2 is gone"), OSError("disk full"), KeyError("x")]
    outcomes += [OSError("disk full"), None, OSError("disk full")]

    def step():
        if not outcomes:
            return 60
        if failure := outcomes.pop(0):
            raise failure
        return 0

    with background.Loop("test", step).running():
        wait_for(lambda: not outcomes, "every step")

    logged = [record.exc_info[1].args[0] for record in caplog.records]
    assert logged == ["row 1 is gone", "disk full", "x", "disk full"]
