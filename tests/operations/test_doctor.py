import json

from tests.support.lab import PINNED_CLI_VERSION


def findings(result):
    return {finding["check"]: finding for finding in json.loads(result.stdout)}


def test_a_sound_installation_passes_and_each_fault_has_a_remedy(commander, lab):
    sound = commander.run("doctor")
    assert sound.returncode == 0, sound.stdout
    for line in (f"Claude Code: {PINNED_CLI_VERSION}", "Account Default: Logged in", "Server: Running"):
        assert f"ok       {line}" in sound.stdout

    commander.api.ok("POST", "/accounts", {"name": "Second"})
    (commander.home / "encryption.key").write_text("ab" * 32)
    (commander.home / "encryption.key").chmod(0o644)
    faulty = commander.run("doctor", "--json")
    failed = {name: found for name, found in findings(faulty).items() if found["state"] == "failed"}
    assert faulty.returncode == 1
    assert failed.keys() == {"Encryption key", "File modes", "Account Default", "Account Second"}
    assert all(found["remedy"] for found in failed.values())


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
