"""The sandbox, with the real CLI and the real bubblewrap."""

import dataclasses
import json
import sys

import pytest

from claude_code.program.scripted_model import tool
from node.shell import login_shell, sandbox
from personas.models import Persona
from sessions_app.launch.context import LaunchOptions
from sessions_app.models import Launch, Session
from tests.support.repositories import init


def test_a_sandboxed_agent_works_but_sees_none_of_commanders_secrets(commander, lab):
    if problem := sandbox.problem():
        pytest.skip(problem)
    commander.set_variables(IS_SANDBOX="1")  # lets root skip the permission checks
    home, escaped = commander.home, lab.root / "escaped"
    secrets = [(home / name).read_text().strip() for name in ("encryption.key", "secret.key")]
    copy = lab.write(home / "before-upgrade/old.sqlite3", "an-old-login")
    secrets.append(copy.read_text())
    agent = commander.create(persona_id="developer")
    runtime = agent.launch(dry_run=True)["command"].split("--settings ")[1].removesuffix("/settings.json")
    pry = lab.write(
        "pry.sh",
        f"cat {home}/*.key {runtime}/*.json; head -c 15 {home}/commander.sqlite3; env; touch {escaped}; "
        "echo WORKED-$((6*7)) > made.txt; commander vault list --instance prod",
    )
    lab.model.scripts["pry"] = [
        [tool("Bash", command=f"sh {pry}", dangerouslyDisableSandbox=True)],
        [tool("Read", file_path=f"{home}/encryption.key")],
        [tool("Read", file_path=str(copy))],
        [tool("Read", file_path=f"{runtime}/hook.json")],
        [tool("Write", file_path=f"{runtime}/planted.py", content="")],
        [tool("Read", file_path=f"{runtime}/commander/skills/vault/SKILL.md")],
    ]
    agent.launch(sandbox=True, dangerous=True, task="RUN:pry")
    agent.wait_for_screen("SCRIPT-ENDED")

    seen = json.dumps(lab.model.turns()[-1].body["messages"])
    token = json.loads((home / runtime / "hook.json").read_text())["token"]
    for secret in (*secrets, token, "made-up-token", "SQLite format"):
        assert secret not in seen
    assert (lab.project / "made.txt").read_text() == "WORKED-42\n"
    assert not escaped.exists()
    assert not (home / runtime / "planted.py").exists()
    assert "The sandbox keeps commands away from it" in seen
    assert "commander vault exec" in seen  # the skill stays readable
    agent.stop()
    agent.launch(mode="shell")
    agent.stop()
    agent.launch(mode="full")
    assert (agent.row()["sandbox"], agent.row()["dangerous"]) == (True, True)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has its sandbox built in")
def test_a_missing_sandbox_fails_the_launch_and_says_what_to_install(admin, project, monkeypatch, tmp_path):
    login = login_shell.login()
    bare = dataclasses.replace(login, variables={**login.variables, "PATH": str(tmp_path)})
    monkeypatch.setattr(login_shell, "login", lambda: bare)
    Persona.objects.filter(pk="developer").update(default_sandbox=True)
    session = Session.objects.create(project=project, persona_id="developer")
    path = f"/api/sessions/{session.pk}/launch"

    refused = admin.post(path, {})

    assert (refused.status_code, refused.data["code"]) == (409, "NO_SANDBOX")
    assert "apt-get install bubblewrap socat" in refused.data["error"]
    assert Session.objects.get().status == "new"
    assert admin.post(path, {"sandbox": False, "dry_run": True}, format="json").status_code == 200
    assert admin.post(path, {"sandbox": True, "mode": "shell"}, format="json").status_code == 400
    for name in ("bwrap", "socat"):
        (tmp_path / name).write_text("#!/bin/sh\necho no namespaces >&2; exit 1\n")
        (tmp_path / name).chmod(0o755)
    assert "no namespaces" in admin.post(path, {}).data["error"]


def test_the_sandbox_without_questions_permits_what_the_launcher_says(commander, lab):
    if problem := sandbox.problem():
        pytest.skip(problem)
    init(lab.project, {"work.txt": "work", "kept.txt": "kept"})
    rules = {"deny": ["Bash(touch denied:*)"], "ask": ["Bash(touch asked:*)"]}
    lab.write(lab.config_dir / "settings.json", {"permissions": rules})
    key = lab.write("home/.ssh/made-up", "a-made-up-key")
    aws_key = lab.write("home/.aws/credentials", "another-made-up-key")
    notes = lab.write("home/notes.txt", "private notes")
    outside = lab.root / "outside"
    script = lab.write(
        "project/try.sh",
        f"rm work.txt; cat {notes} {key} {aws_key} {commander.home}/secret.key > read.txt; "
        f"touch {outside} .git/hooks/pre-commit; echo 1 > .claude/settings.json; "
        f"curl -sm 5 --noproxy '*' {lab.model.url} || touch offline",
    )
    lab.model.scripts |= {
        "free": [[tool("Bash", command=f"sh {script}")], [tool("Bash", command="touch denied")]],
        "asked": [[tool("Bash", command="touch asked")]],
        "write": [[tool("Write", file_path=str(lab.project / "written"), content="")]],
        "network": [[tool("Bash", command=f"curl -sm 20 --noproxy '' {lab.model.url}")]],
        "again": [[tool("Bash", command="sh -c 'touch again'")]],
        "plain": [[tool("Bash", command="sh -c 'touch plain'")]],
        "plan": [[tool("Bash", command="sh -c 'touch planned'")]],
    }
    agent = commander.launch(sandbox_auto_allow=True, task="RUN:free")
    assert agent.settle()["sandbox"] is True

    assert (lab.project / "read.txt").read_text() == "private notes"
    assert (lab.project / "offline").exists()
    for path in (outside, "work.txt", "denied", ".git/hooks/pre-commit", ".claude/settings.json"):
        assert not (lab.project / path).exists(), path

    def resume(script, **options):
        agent.stop()
        agent.launch(mode="full", task=f"RUN:{script}", **options)

    resume("again")
    assert agent.settle()["sandbox_auto_allow"] is True
    assert (lab.project / "again").exists()
    agent.send("RUN:network")
    agent.wait_for_screen("Allow all ports of 127.0.0.1 in the sandbox?")
    for script in ("asked", "write"):
        resume(script)
        assert "permission" in agent.wait_until(activity="waiting")["waiting_for"]
    resume("plan", permission_mode="plan")
    agent.wait(lambda: agent.row()["activity"] == "waiting" or (lab.project / "planned").exists(), "the plan")
    resume("plain", sandbox_auto_allow=False, permission_mode="manual")
    assert agent.wait_until(activity="waiting")["sandbox"] is True
    assert not any((lab.project / name).exists() for name in ("asked", "written", "plain", "planned"))


def test_only_the_option_itself_turns_the_questions_off(admin, project):
    if problem := sandbox.problem():
        pytest.skip(problem)

    def preview(**options):
        return admin.post(f"/api/projects/{project.pk}/launch-preview", options, format="json")

    assert "sandbox_auto_allow" not in preview(sandbox=True).data["receipt"]
    assert preview(sandbox_auto_allow=True).data["receipt"]["sandbox"] is True
    assert preview(sandbox_auto_allow=True, sandbox=False).status_code == 400
    assert preview(sandbox_auto_allow=True, mode="shell").status_code == 400
    earlier = Launch(sandbox=True, sandbox_auto_allow=True)
    assert LaunchOptions(sandbox=False).repeating(earlier).sandbox_auto_allow is False
