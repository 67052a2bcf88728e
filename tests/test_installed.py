import os
from pathlib import Path

import httpx
import pytest

from claude_code.program.scripted_model import ANSWER


@pytest.mark.installed
def test_an_installation_outside_the_checkout_launches_a_session(make_commander, request):
    program = Path(request.config.getoption("--installed"))
    (packages,) = program.parents[1].glob("lib/python*/site-packages")
    assert not [name for name in ("core", "personas", "fixtures", "tests") if (packages / name).exists()]

    commander = make_commander(program=[str(program)], fresh=True).start().use_scripted_model()
    agent = commander.launch("developer")
    agent.wait_for_screen(ANSWER)

    for path in ("/static/console/main.js", "/static/admin/css/base.css", "/login"):
        assert httpx.get(commander.url + path, trust_env=False).status_code == 200


@pytest.mark.cloned
def test_a_fresh_clone_leads_to_a_talking_agent_on_its_own_claude_code(make_commander, lab, request):
    clone = Path(request.config.getoption("--cloned"))
    program = [f"{clone}/scripts/run"]
    env = {"COMMANDER_CLAUDE_BIN": None, "PATH": os.environ["PATH"]}
    commander = make_commander(program=program, fresh=True, env=env).start().use_scripted_model()

    commander.launch("developer").wait_for_screen(ANSWER)

    assert "Preparing" not in commander.output()
    assert [process for process in lab.processes() if process.exe().startswith(f"{clone}/.tools/")]
    assert f"at {clone}/.tools/" in commander.run("doctor").stdout
