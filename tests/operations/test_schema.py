"""Schemathesis against a real server."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.conversation_files import Chat

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
SERVE_AND_FUZZ = """
"$0" "$1" serve --port 8642 >server.log 2>&1 &
until grep -q "is serving" server.log; do kill -0 $! || exit 1; sleep 0.1; done
shift
exec "$@"
"""


@pytest.mark.soak
@pytest.mark.timeout(3000)
def test_no_request_gets_a_500_or_an_answer_outside_the_schema(commander, lab):
    Chat(lab.config_dir, lab.project).user("Feed the walrus").call("Bash", "Fed", command="feed")
    commander.create(persona_id="developer")
    commander.api.ok("POST", "/vault", {"name": "Shop", "secret": "made-up"})
    commander.kill()
    # Random input names folders, commands and hosts, so it gets no network, and can write only in the lab.
    confined = ["bwrap", "--unshare-net", "--unshare-pid", "--die-with-parent", "--ro-bind", "/", "/"]
    confined += ["--dev", "/dev", "--proc", "/proc", "--bind", lab.root, lab.root, "--chdir", lab.root]
    fuzz = [Path(sys.executable).with_name("schemathesis"), "run", "http://127.0.0.1:8642/api/schema"]
    fuzz += ["--header", f"Authorization: Bearer {commander.token}", "--checks", CHECKS]
    fuzz += ["--seed", os.environ.get("COMMANDER_TEST_SEED", "1"), "--max-examples", "15"]
    fuzz += ["--phases", "coverage,fuzzing", "--no-shrink", "--continue-on-failure"]
    fuzz += ["--suppress-health-check", "all", "--request-timeout", "60", "--warnings", "off"]
    fuzz += ["--exclude-name", "DELETE /api/tokens/{id}"]  # it would revoke its own

    result = subprocess.run(
        [*confined, "sh", "-c", SERVE_AND_FUZZ, *commander.program, *fuzz],
        env=commander.env,
        capture_output=True,
        text=True,
    )

    log = "".join(line for line in (lab.root / "server.log").open() if " INFO " not in line)
    assert (result.returncode, "Traceback" in log) == (0, False), result.stdout + result.stderr + log
