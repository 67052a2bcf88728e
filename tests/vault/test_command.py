"""`commander vault`, as real processes: outside a session, and run by the real CLI's Bash tool."""

import json
import signal
import sqlite3
import subprocess

import pytest

from claude_code.program.scripted_model import tool
from commander_site import __version__
from common import home
from tests.support.folders import paths_under
from tests.support.waiting import wait_for
from vault import command_line, local


def vault_of(commander, instance="prod"):
    def vault(verb, *arguments, code=0, **options):
        result = commander.run("vault", verb, "--instance", instance, *arguments, **options)
        assert result.returncode == code, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return vault


def test_the_verbs_keep_their_streams_and_exit_codes(make_commander):
    vault = vault_of(make_commander())

    made = vault("set", "--name", "Shop DB", "--username", "shop", "--generate")
    assert (len(made.stdout), made.stderr) == (25, "Created 'Shop DB'.\n")
    assert vault("set", "--name", "shop db", "--tags", "a,b").stdout == ""
    entry = json.loads(vault("get", "--name", "SHOP DB").stdout)
    assert (entry["username"], entry["tags"], entry["created_by"]) == ("shop", ["a", "b"], "agent")
    assert vault("get", "--name", "shop db", "--reveal").stdout == made.stdout

    vault("set", "--name", "piped", "--secret-stdin", input="from a pipe\r\n")
    check = 'test "$ONE" = "from a pipe" && exit 9'
    assert vault("exec", "--env", "ONE=piped", "--", "sh", "-c", check, code=9).stdout == ""
    assert "needs a secret" in vault("set", "--name", "empty", code=2).stderr
    vault("delete", "--name", "piped")
    assert "no entry named 'piped'" in vault("delete", "--name", "piped", code=1).stderr


def test_usage_errors_and_generate_touch_no_home(make_commander):
    commander = make_commander(fresh=True)
    assert len(commander.run("vault", "generate", "--length", "40").stdout) == 41
    for arguments in (["list"], ["list", "--instance", "test"], ["get", "--instance", "dev"]):
        assert commander.run("vault", *arguments).returncode == 2
    assert not commander.home.exists()


def test_dev_is_a_second_home_and_a_file_can_hold_its_key(make_commander, lab):
    commander = make_commander(env={"COMMANDER_ENCRYPTION_KEY": "not for dev"})
    assert "64 hexadecimal" in vault_of(commander)("list", code=2).stderr
    dev = vault_of(commander, "dev")
    old = lab.write("old.env", f"COMMANDER_ENCRYPTION_KEY={'ab' * 32}")
    new = lab.write("new.env", f"COMMANDER_ENCRYPTION_KEY={'cd' * 32}")
    dev("set", "--file", old, "--name", "a", "--secret-stdin", input="dev's own")
    assert (commander.home / "dev/commander.sqlite3").exists()

    assert "openssl rand" in dev("rotate-key", "--file", old, "--new-key-env", "UNSET", code=2).stderr
    dev("rotate-key", "--file", old, "--new-key-env", "NEW", env=commander.env | {"NEW": "cd" * 32})

    assert dev("get", "--file", new, "--name", "a", "--reveal").stdout == "dev's own\n"
    assert "not the one" in dev("set", "--file", old, "--name", "b", "--generate", code=2).stderr


@pytest.mark.parametrize(
    "content",
    [
        b"DATABASE_URL=postgres://a/b#c",
        b"\xef\xbb\xbfDATABASE_URL='postgres://a/b#c'\r\n\r\n",
        b'# the database\rexport DATABASE_URL = "postgres://a/b#c"  # ours\rOTHER=${X}\r',
    ],
)
def test_an_env_file_is_read_as_people_save_it(tmp_path, content):
    (tmp_path / ".env").write_bytes(content)
    assert local.read_env_file(tmp_path / ".env") == {"DATABASE_URL": "postgres://a/b#c"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("DATABASE_URL=x".encode("utf-16"), "not UTF-8"),
        (b"A=1\nDATABASE_URL: x", "line 2"),
        (b"A=1", "sets none"),
    ],
)
def test_a_bad_env_file_is_named(tmp_path, content, cause):
    (tmp_path / ".env").write_bytes(content)
    with pytest.raises(command_line.VaultCommandFailed, match=cause):
        local.read_env_file(tmp_path / ".env")


def test_an_agent_uses_a_secret_that_never_reaches_its_transcript(commander, lab):
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash", "Skill"]}})
    vault = "commander vault {} --instance prod"
    commands = [
        f"{vault.format('set')} --name made --generate --quiet",
        f"""{vault.format("exec")} --env VALUE=made -- sh -c 'printf %s "$VALUE" > used.txt'""",
        f"{vault.format('rotate-key')}; commander vault list --instance dev; commander --version",
    ]
    lab.model.scripts["vault"] = [[tool("Skill", skill="commander:vault")]]
    lab.model.scripts["use"] = [[tool("Bash", command=command)] for command in commands]
    agent = commander.launch("devops", task="RUN:vault")
    agent.settle()
    assert "vault exec --instance prod" in str(lab.model.turns()[-1].body)

    agent.ask("RUN:use")

    (entry,) = commander.api.results("/vault")
    secret = commander.api.ok("POST", f"/vault/{entry['id']}/reveal")["secret"]
    assert (lab.project / "used.txt").read_text() == secret
    conversation = str(lab.model.turns()[-1].body)
    for expected in ("cannot rotate the key", "this is the prod instance", __version__):
        assert expected in conversation
    assert secret not in conversation
    assert not any(secret in path.read_text() for path in paths_under(lab.config_dir, "*.jsonl"))
    actors = {event["actor"] for event in commander.api.results("/audit", action="vault.reveal")}
    assert actors == {"robot", f"(session {agent.id}: DevOps)"}

    # A rotation beside the running server, which then opens the account's variables with the new key.
    vault_of(commander)("rotate-key")
    assert commander.api.ok("POST", f"/vault/{entry['id']}/reveal")["secret"] == secret


def test_a_provider_override_replaces_the_accounts_routing(commander, lab):
    commander.set_variables(ANTHROPIC_BASE_URL="http://127.0.0.1:9")
    agent = commander.create(provider_override="Team key")
    assert commander.api.post(f"{agent.path}/launch").json()["code"] == "NO_PROVIDER"
    values = {"api_key": "sk-team", "base_url": lab.model.url}
    commander.api.ok("POST", "/integrations", {"name": "Team key", "provider": "anthropic", "values": values})

    assert "sk-team" not in str(agent.launch(task="hello"))

    assert "sk-team" not in str(agent.settle())
    headers = lab.model.turns()[0].headers
    assert (headers["x-api-key"], "made-up-token" in str(headers)) == ("sk-team", False)


def test_a_rotation_survives_kill_9(make_commander):
    commander = make_commander()
    save = "entries.save(actor='test', entry_id=None, name=str(number), secret='s')"
    fill = f"from vault import entries\nfor number in range(1500): {save}"
    assert commander.run("shell", "-c", fill).returncode == 0
    command = [*commander.program, "vault", "rotate-key", "--instance", "prod"]
    with subprocess.Popen(command, env=commander.env) as rotation:
        wait_for((commander.home / "encryption.key.next").exists, "the new key")
        rotation.kill()
    assert rotation.returncode == -signal.SIGKILL

    vault = vault_of(commander)
    assert vault("get", "--name", "1499", "--reveal").stdout == "s\n"
    vault("rotate-key")

    (commander.home / "encryption.key.previous").unlink()
    assert vault("get", "--name", "0", "--reveal").stdout == "s\n"
    database = sqlite3.connect(commander.home / "commander.sqlite3")
    assert database.execute(
        "SELECT count(DISTINCT substr(secret_enc, 1, 12)) FROM vault_entries"
    ).fetchone() == (1,)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("COMMANDER_HOME=${HOME}/shop", "/home/ada/shop"),
        ('BASE=$HOME/data\nCOMMANDER_HOME="$BASE/${NAME:-shop}"', "/home/ada/data/shop"),
        ("DATABASE_URL=postgres://a:pa$word@db/${HOME:-x}", "postgres://a:pa$word@db//home/ada"),
        ("DATABASE_URL='postgres://a:${HOME}@db'", "postgres://a:${HOME}@db"),
    ],
)
def test_an_env_files_variables_are_expanded(tmp_path, monkeypatch, content, expected):
    monkeypatch.setenv("HOME", "/home/ada")
    (tmp_path / ".env").write_text(content)
    assert list(local.read_env_file(tmp_path / ".env").values()) == [expected]


def test_a_home_is_never_a_folder_named_after_a_variable(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("BASE=${UNSET}\nCOMMANDER_HOME=${BASE}/shop")
    with pytest.raises(local.VaultCommandFailed, match="UNSET"):
        local.read_env_file(tmp_path / ".env")

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("COMMANDER_HOME", "${HOME}/shop")
    assert home.locate() == tmp_path / "shop"
