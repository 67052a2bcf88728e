from pathlib import Path

import httpx
import pytest

from claude_code.scripted_model import ANSWER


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
