"""The `commander` program, as real processes."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

pytestmark = pytest.mark.no_forks


@pytest.mark.database
def test_two_commands_at_once_make_a_home_that_then_serves(make_commander):
    commander = make_commander(fresh=True)

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda name: commander.run("token", name, "--role", "admin"), ["one", "two"]))

    assert [result.stderr for result in results] == ["Created the admin one.\n", "Created the admin two.\n"]
    assert commander.home.stat().st_mode & 0o777 == 0o700
    commander.token = results[0].stdout.removesuffix("\n")
    personas = commander.start().api.results("/personas")
    assert len(personas) == len({persona["shortcut"] for persona in personas}) == 9
    assert commander.api.post("/projects", content=b" " * (26 << 20)).json()["code"] == "TOO_LARGE"
    assert (
        commander.api.post("/projects", content=iter([b" " * (1 << 20)] * 26)).json()["code"] == "TOO_LARGE"
    )
    in_chunks = {"content": iter([b'{"path": ', b'"/usr"}']), "headers": {"Content-Type": "application/json"}}
    assert commander.api.post("/projects", **in_chunks).json()["path"] == "/usr"
    assert commander.api.get("/search", params={"q": "x" * 20_000}).json()["code"] == "TOO_LARGE"

    second = commander.run("serve", "--port", "0")
    assert second.returncode == 1
    assert "already serving" in second.stderr
    assert f"at {commander.url}/ (pid {commander.process.pid})" in second.stderr


def failure(commander, *arguments):
    result = commander.run(*arguments)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def test_a_taken_port_and_a_damaged_key_each_name_the_next_step(make_commander):
    commander = make_commander()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} on 127.0.0.1 is already in use" in failure(commander, "serve", "--port", port)

    (commander.home / "encryption.key").write_text("oops")
    assert "encryption.key is damaged" in failure(commander, "serve", "--port", "0")
    (commander.home / "secret.key").write_text("cut off")
    assert "secret.key is damaged. Delete it" in failure(commander, "serve", "--port", "0")


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"COMMANDER_HOME": "/dev/null/home"}, "Set COMMANDER_HOME"),
        ({"DATABASE_URL": "mysql://db"}, "must start with postgres://"),
        ({"DATABASE_URL": "postgres://user:hunter2@%2Fnowhere/db"}, "Check DATABASE_URL"),
        ({"COMMANDER_PUBLIC_URL": "example.com"}, "Give a whole address"),
    ],
)
def test_bad_configuration_is_explained(make_commander, env, cause):
    message = failure(make_commander(env=env, fresh=True), "token", "someone")
    assert cause in message
    assert "hunter2" not in message


@pytest.mark.database
def test_a_mistyped_home_is_not_backed_up(make_commander, lab):
    assert "has never run in" in failure(make_commander(fresh=True), "backup", "typo.tar.zst")
    assert not (lab.root / "typo.tar.zst").exists()


def test_a_sub_path_is_served_whether_or_not_the_proxy_strips_it(make_commander):
    commander = make_commander(env={"COMMANDER_PUBLIC_URL": "https://example.com/team/commander/"}).start()
    bare = f"http://127.0.0.1:{commander.port}"
    assert commander.setup_link().startswith("https://example.com/team/commander/setup?token=")
    commander.api.headers["X-Forwarded-Proto"] = "https"

    for root in (bare, f"{bare}/team/commander"):
        assert commander.api.get(f"{root}/api/me").json()["username"] == "robot"
        assert commander.api.get(f"{root}/static/admin/css/base.css").status_code == 200
        assert commander.api.get(root).headers["location"] == "/team/commander/login?next=/team/commander/"
    commander.socket("/ws/events", origin="https://example.com").recv(10)


def test_the_log_has_a_line_for_each_change_and_no_title_can_forge_one(commander):
    commander.create(title="Mend\u2028it\x1b[2J")

    line = next(line for line in commander.output().splitlines() if "session.create" in line)
    assert line.endswith(r"INFO audit: 'robot' session.create 'session 1: Mend\u2028it\x1b[2J'")
    listed = commander.run().stdout
    assert ("  backup " in listed, "sqlmigrate" in listed, "indexer" in listed) == (True, False, False)
