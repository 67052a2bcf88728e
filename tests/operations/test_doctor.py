import json
import sys

from operations.doctor import features, trial
from tests.support.lab import PINNED_CLI_VERSION
from tests.support.waiting import wait_for
from vault.models import Integration


def findings(result):
    return {finding["check"]: finding for finding in json.loads(result.stdout)}


def test_a_sound_installation_passes_and_each_fault_has_a_remedy(commander, lab):
    sound = commander.run("doctor")
    assert sound.returncode == 0, sound.stdout
    for line in (
        f"Claude Code: {PINNED_CLI_VERSION}",
        "Account Default: Logged in",
        "Server: Running",
        "git: 2",
    ):
        assert f"ok       {line}" in sound.stdout

    commander.api.ok("POST", "/accounts", {"name": "Second"})
    pool = {"name": "boxes", "engine": "podman", "image": "agent", "command": ["false"]}
    commander.api.ok("POST", "/pools", pool)
    (commander.home / "encryption.key").write_text("ab" * 32)
    (commander.home / "encryption.key").chmod(0o644)
    faulty = commander.run("doctor", "--json")
    failed = {name: found for name, found in findings(faulty).items() if found["state"] == "failed"}
    assert faulty.returncode == 1
    assert failed.keys() == {
        "Encryption key",
        "File modes",
        "Account Default",
        "Account Second",
        "Pool boxes",
    }
    assert all(found["remedy"] for found in failed.values())


def test_it_names_an_integration_that_failed_its_test(db):
    for name, status in (("Sound", "ok"), ("Untested", "unknown"), ("Expired", "auth_error")):
        Integration.objects.create(name=name, provider="github", health_status=status, health_message="Why.")

    assert [found.detail for found in features.run()] == ["Expired failed its last test. Why."]


def test_it_reports_without_a_cli_and_without_a_database(make_commander):
    commander = make_commander(env={"COMMANDER_CLAUDE_BIN": "/nowhere/claude", "DATABASE_URL": None})
    assert "unset it" in findings(commander.run("doctor", "--json"))["Claude Code"]["remedy"]

    (commander.home / "commander.sqlite3").write_bytes(b"not a database" * 100)
    database = findings(commander.run("doctor", "--json"))["Database"]
    assert (database["state"], "backup" in database["remedy"]) == ("failed", True)


def test_djangos_deployment_check_is_clean(make_commander):
    commander = make_commander(env={"COMMANDER_PUBLIC_URL": "https://example.com/commander"})
    result = commander.run("check", "--deploy", "--fail-level", "WARNING")
    assert result.returncode == 0, result.stderr


def test_the_pinned_cli_passes_its_trial_without_the_users_account(commander, lab):
    result = commander.run("doctor", "--cli", "--json", timeout=200)

    states = {name: finding["state"] for name, finding in findings(result).items()}
    assert states == dict.fromkeys(["Claude Code", *trial.STEPS], "ok"), result.stdout
    assert (lab.model.requests, lab.processes("claude")) == ([], [])
    assert not (lab.config_dir / "projects").exists()
    assert commander.api.results("/approvals") == []


def test_a_new_version_that_ignores_hooks_gets_a_card(make_commander, lab):
    without_hooks = f"""#!{sys.executable}
import json, os, sys
if "--version" in sys.argv:
    sys.exit(print("9.9.9 (Claude Code)"))
if "--settings" in sys.argv:
    path = sys.argv[sys.argv.index("--settings") + 1]
    settings = json.load(open(path))
    settings["hooks"].pop("PreToolUse", None)
    json.dump(settings, open(path, "w"))
os.execv({str(lab.claude)!r}, sys.argv)
"""
    updated = lab.write("bin/claude", without_hooks, mode=0o755)
    commander = make_commander(env={"COMMANDER_CLAUDE_BIN": str(updated)}).start()

    (card,) = wait_for(lambda: commander.api.results("/approvals"), "the card", 200)

    assert card["title"] == "Claude Code 9.9.9 failed Commander's trial"
    assert card["details"]["inputs"] == "Tool denial: An MCP tool outside tool_allow ran"
    assert f"@anthropic-ai/claude-code@{PINNED_CLI_VERSION}" in card["details"]["text"]
