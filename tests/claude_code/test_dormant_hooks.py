"""What a launch with no limit carries, so that one can be set later."""

import os
import subprocess
import sys
import time

import pytest

from claude_code.hooks import pausing
from claude_code.hooks.hook_settings import SCRIPT_FILE, Scripts

SUMMARIES_OFF = "CLAUDE_CODE_DISABLE_AGENT_PROGRESS_SUMMARIES"


def test_only_a_launch_with_a_limit_changes_the_clis_defaults(tmp_path):
    scripts = Scripts(tmp_path, "python")
    dormant, limited = pausing.dormant_part(scripts), pausing.launch_part(scripts)
    assert (dict(dormant.variables), list(dormant.settings)) == ({}, ["hooks"])
    assert SUMMARIES_OFF in limited.variables


def test_a_dormant_hook_takes_all_its_input_in_silence_and_asks_nobody(tmp_path):
    hooks = pausing.dormant_part(Scripts(tmp_path / "it's here", "/no/python")).settings["hooks"]
    (hook,) = hooks["PostToolBatch"][0]["hooks"]
    assert "statusMessage" not in hook
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["/bin/sh", "-c", hook["command"]], env={"PATH": "/nowhere"}, **pipes) as shell:
        shell.stdin.write(b"x" * 2**20)  # it raises if the hook leaves early
        assert (*shell.communicate(), shell.returncode) == (b"", b"", 0)


@pytest.mark.parametrize(("age_s", "said"), [(500, b""), (700, b"asked\n")])
def test_past_its_timeout_a_launch_asks_the_server_before_each_request(tmp_path, age_s, said):
    script = tmp_path / SCRIPT_FILE
    script.write_text("print('asked')")
    os.utime(script, (time.time() - age_s,) * 2)
    hooks = pausing.dormant_part(Scripts(tmp_path, sys.executable), timeout_s=590).settings["hooks"]
    (hook,) = hooks["PostToolBatch"][0]["hooks"]
    assert subprocess.check_output(["/bin/sh", "-c", hook["command"]], input=b"") == said
