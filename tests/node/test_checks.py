"""Running a check, with the real shell, git and bubblewrap."""

import dataclasses
import socket
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from node.checks import scripts
from node.checks.data import MAX_OUTPUT_BYTES, CannotConfine, CheckRequest
from node.checks.operations import Checks
from node.git.data import Cancelled
from node.git.repository import Repository
from node.shell import login_shell
from tests.support.repositories import add_remote, commit, git, init, write
from tests.support.waiting import wait_for


@pytest.fixture
def variables(tmp_path, monkeypatch):
    """What the login shell exports, with a home of this test's own."""
    (tmp_path / "user").mkdir()
    login = login_shell.login()
    login = dataclasses.replace(login, variables=login.variables | {"HOME": str(tmp_path / "user")})
    monkeypatch.setattr(login_shell, "login", lambda: login)
    return login.variables


@pytest.fixture
def project(tmp_path):
    return init(tmp_path / "project", {"app.py": "value = 0\n"})


@pytest.fixture
def folder(project, tmp_path):
    git(project, "worktree", "add", tmp_path / "home/worktrees/one")
    return tmp_path / "home/worktrees/one"


@pytest.fixture
def checks(tmp_path):
    return Checks(tmp_path / "home")


@pytest.fixture
def run(checks, project, folder, variables):
    def ran(command, **options):
        options = {"job": uuid.uuid4().hex, "timeout_s": 60, "is_confined": False, **options}
        return checks.run(
            CheckRequest(command=command, folder=str(folder), project_path=str(project), **options)
        )

    return ran


def test_output_is_plain_masked_and_bounded(run):
    key = "sk-ant-api03-" + "a1B2" * 20
    result = run(f"seq 100000; printf '1%%\\r9%%\\r\\033[31mred\\033[0m\\0\\377\\n'; echo {key} >&2; exit 3")

    assert (result.passed, result.summary) == (False, "The check exited with code 3.")
    assert result.output.startswith("[Earlier output is left out.]\n")
    assert "100000\nred\ufffd\n" in result.output
    assert key not in result.output
    assert len(result.output) < MAX_OUTPUT_BYTES + 100


def test_any_line_that_fails_and_a_failed_set_up_fail_the_check(run):
    assert not run("false\r\ntrue").passed
    assert run("echo checked", set_up="exit 1").output == "The set-up command failed.\n"
    assert run("cat made", set_up="echo 1 > made; cd /; exit 0").output == "1\n"


@pytest.mark.parametrize("is_confined", [False, True])
def test_output_is_live_and_a_stop_ends_even_a_detached_child(run, checks, is_confined):
    job, length = uuid.uuid4().hex, f"60.{uuid.uuid4().int % 10**9}"

    def sleepers():
        return [one for one in psutil.process_iter(["cmdline"]) if one.info["cmdline"] == ["sleep", length]]

    with ThreadPoolExecutor() as pool:
        command = f"(setsid sleep {length} &); echo begun; sleep {length}"
        running = pool.submit(run, command, job=job, is_confined=is_confined)
        wait_for(lambda: checks.output(job) == "begun\n" and len(sleepers()) == 2, "the check")
        checks.cancel(job)
        assert isinstance(running.exception(), Cancelled)
    wait_for(lambda: not sleepers(), "its children to end")


def test_a_check_that_overruns_fails_even_if_it_exits_well(run):
    result = run("trap 'exit 0' TERM; sleep 60 & wait", timeout_s=0)

    assert not result.passed
    assert "time limit" in result.summary


def test_a_check_has_nothing_to_push_with_and_can_still_push_to_its_own_repositories(
    run, project, variables, tmp_path
):
    bare = add_remote(project, tmp_path / "bare.git")
    git(project, "config", "credential.helper", "!echo username=me; echo password=made-up-1; :")
    git(project, "remote", "add", "other", "https://made-up-2@git.invalid/app.git")
    variables |= dict.fromkeys(
        ["GH_TOKEN", "MY_GITLAB_API_TOKEN", "SSH_AUTH_SOCK", "GIT_ASKPASS"], "made-up-3"
    )

    assert run("env | grep -c made-up").output == "0\n"
    assert not run("printf 'protocol=https\\nhost=git.invalid\\n' | git credential fill").passed
    for remote in ("origin", "other", bare):
        assert "a-check-may-not-push" in run(f"git push {remote} HEAD:refs/heads/pushed").output
    assert git(bare, "branch", "--list", "pushed") == ""
    assert run(f"git init -q --bare {tmp_path}/own && git push {tmp_path}/own HEAD").passed


def test_a_confined_check_works_in_its_checkout_and_reaches_nothing_else(run, project, folder, tmp_path):
    secrets = ["home/encryption.key", "user/.ssh/id_ed25519", "user/.git-credentials", "user/.config/gh/a"]
    write(tmp_path, dict.fromkeys(secrets, "made-up") | {"user/tool": "readable"})
    git(project, "remote", "add", "origin", "https://me:made-up@git.invalid/app.git")
    link = (folder / ".git").read_text()

    def confined(command):
        return run(command, is_confined=True)

    works = confined(
        'echo 1 > made; git status --short; git remote get-url origin; cat ~/tool; : > "$TMPDIR/a"'
    )
    assert (works.passed, works.output) == (True, "?? made\nhttps://git.invalid/app.git\nreadable")
    assert "made-up" not in confined(f"cd {tmp_path}; cat {' '.join(secrets)}").output
    targets = [project / "app.py", project / ".git/hooks/new", tmp_path / "user/new", ".git", ".claude/new"]
    confined("\n".join(f"echo changed > {target} || true" for target in targets))
    assert (git(project, "status", "--short"), (folder / ".git").read_text()) == ("", link)
    assert not list(tmp_path.rglob("new"))

    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as agent:
        agent.bind(str(tmp_path / "user/s"))
        agent.listen()
        for address in (f"TCP:127.0.0.1:{server.getsockname()[1]}", f"UNIX-CONNECT:{agent.getsockname()}"):
            assert run(f"socat -u /dev/null {address}").passed
            assert not confined(f"socat -u /dev/null {address}").passed


def test_a_forks_check_sees_no_ignored_file_of_any_checkout(run, project, tmp_path):
    git(project, "worktree", "add", tmp_path / "user/second")
    secrets = ["project/.env", "project/.git/git-crypt/keys/default", "user/second/.env"]
    write(tmp_path, dict.fromkeys(secrets, "made-up\n"))
    command = f'git log --format=%s; ls -A "$PROJECT_DIR"; cd {tmp_path}; cat {" ".join(secrets)} 2>&- || :'

    assert run(command, is_confined=True).output.count("made-up") == 3
    assert run(command, is_confined=True, is_trusted=False).output == "Begin\n"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux uses bubblewrap.")
def test_without_bubblewrap_a_confined_check_is_refused(run, folder, variables, tmp_path):
    write(tmp_path, {"bin/bwrap": "#!/bin/sh\necho 'No permissions'; exit 1"})
    (tmp_path / "bin/bwrap").chmod(0o755)
    variables["PATH"] = f"{tmp_path}/bin:{variables['PATH']}"

    with pytest.raises(CannotConfine, match="No permissions"):
        run(": > ran", is_confined=True)
    assert not (folder / "ran").exists()


def test_only_edits_to_what_the_command_runs_are_flagged(project):
    before = {
        "check.sh": '. "$(dirname "$0")/tools/lib.sh"\ngrep -q value app.py\n',
        "tools/lib.sh": "",
        "tools/lint.py": "",
        "Makefile": "test: app.py\n\t@python3 -u tools/lint.py app.py\n",
        "package.json": '{"scripts": {"test": "vitest"}}',
        "web/package.json": '{"scripts": {"test": "vitest"}}',
    }
    commit(project, before)
    base = git(project, "rev-parse", "HEAD")
    after = dict.fromkeys([*before, "app.py", "new.sh"], "exit 0")
    after["package.json"] = '{"scripts": {"test": "vitest"}, "dependencies": {"left-pad": "1"}}'
    after["web/package.json"] = '{"scripts": {"test": "true"}}'
    commit(project, after)
    expected = {
        "./check.sh": ["check.sh", "tools/lib.sh"],
        'CI=1 timeout 60 bash -e "$WORKTREE_DIR/check.sh"': ["check.sh", "tools/lib.sh"],
        "true && make test": ["Makefile", "tools/lint.py"],
        "uv run python -m tools.lint": ["tools/lint.py"],
        "sh new.sh": ["new.sh"],
        "npm test": [],
        "cd web; npm test": ["web/package.json"],
        "grep -q value app.py": [],
    }

    def flagged(command):
        return scripts.edited_between(Repository(project), "", command, base, "HEAD")

    assert {command: flagged(command) for command in expected} == expected
