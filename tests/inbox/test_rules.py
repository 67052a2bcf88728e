"""Groups of requests and a project's rules, with the real CLI."""

import json
import shlex

import pytest

from claude_code.hooks import approvals
from claude_code.program.scripted_model import tool
from claude_code.transcript import masking
from core import accounts
from core.models import Account, AuditEvent, Project
from inbox import cards, held_requests, rule_answers, rule_offers, rules
from inbox.api.serializers import RuleSerializer
from inbox.models import Card, Rule, RuleTally
from node.accounts import config_files
from sessions_app.models import Session
from tests.inbox.desk import Desk, bash
from tests.mcp.agents import ToolUser, bind, register
from tests.mcp.servers import small_server
from tests.support.launches import launched
from tests.support.repositories import init, write

CHECK = bash("./check.sh")


@pytest.fixture
def runs(lab):
    """Puts `check.sh` in the project, and gives a function that counts its runs."""
    log = lab.write("runs", "")
    lab.write("project/check.sh", f"#!/bin/sh\necho ran >> {log}\necho CHECKED\n", 0o755)
    return lambda: len(log.read_text().split())


def rules_path(commander):
    return f"/projects/{commander.project()['id']}/rules"


def make_rule(user, call=CHECK):
    prompt = user.script([call])
    user.agent.send(prompt)
    user.answer(user.card(), "allow_project")
    return user.results_of(prompt)[0]


def refuse(user, call):
    """Plays a call that must ask, denies it, and gives its card."""
    prompt = user.script([call])
    user.agent.send(prompt)
    card = user.card()
    user.answer(card, "deny", message="Not that.")
    assert "Not that." in user.results_of(prompt)[0]
    return card


def offers_a_rule(card):
    return "allow_project" in [action["id"] for action in card["actions"]]


def test_running_and_later_sessions_follow_a_rule_until_it_is_revoked(commander, lab, runs):
    init(lab.project, {"a": ""})
    api, path = commander.api, rules_path(commander)
    first = ToolUser(commander)
    second = ToolUser(commander, commander.launch("tester", worktree=True))
    looser = ToolUser(commander, commander.launch(permission_mode="acceptEdits"))
    for user in (first, second, looser):
        user.play(bash("./check.sh", description=f"As session {user.agent.id} puts it"))
    groups = [user.card()["group"] for user in (first, second, looser)]
    assert groups[0] == groups[1] != groups[2]

    first.answer(first.card(), "allow_project")
    first.agent.wait(lambda: runs() == 3, "the waiting requests to follow the rule")
    looser.agent.stop()
    (rule,) = api.results(path)
    assert (rule["rule"], rule["author"]) == ("Bash(./check.sh)", "robot")
    assert "CHECKED" in second.delegated_results(CHECK)[0]
    second.agent.stop()

    never_asks = ToolUser(commander, commander.launch(permission_mode="dontAsk"))
    assert "CHECKED" in never_asks.results(CHECK)[0]
    assert "CHECKED" not in never_asks.results(bash("./check.sh --all"))[0]
    task = first.script([CHECK])
    run = {"project_path": str(lab.project), "persona_id": "tester", "task": task, "unattended": True}
    api.ok("POST", "/runs", run)
    first.agent.wait(lambda: runs() == 6, "the unattended run to follow the rule")

    other = commander.project(lab.trusted_folder("other"))
    assert api.results(f"/projects/{other['id']}/rules") == []
    assert api.delete(f"/projects/{other['id']}/rules/{rule['id']}").status_code == 404
    elsewhere = ToolUser(commander, commander.launch(path=other["path"]))
    assert refuse(elsewhere, CHECK)["group"] != groups[0]

    api.ok("DELETE", f"{path}/{rule['id']}")
    refuse(first, CHECK)
    assert "CHECKED" not in never_asks.results(CHECK)[0]
    assert api.delete(f"{path}/{rule['id']}").status_code == 404
    for action, count in {"rule.create": 1, "rule.apply": 5, "rule.revoke": 1}.items():
        assert len(api.results("/audit", action=action)) == count
    assert not (lab.project / ".claude").exists()
    assert not (lab.config_dir / "settings.json").exists()


def test_a_rule_covers_no_longer_command_and_does_not_beat_plan_mode(commander, lab, runs):
    # Otherwise plan mode asks the API's own safety check, which the scripted model lacks.
    lab.write(lab.config_dir / "settings.json", {"useAutoModeDuringPlan": False})
    user = ToolUser(commander)
    make_rule(user)
    make_rule(user, bash("./check.sh unit fast"))  # the CLI suggests `./check.sh unit *`
    for longer in (" --all", " unit slow", " unit fast now", " && touch x", "; rm a", " > a", "\nrm a", "x"):
        refuse(user, bash(f"./check.sh{longer}"))
    starred = refuse(user, bash("./check.sh *"))
    assert not offers_a_rule(starred)

    user.results(tool("EnterPlanMode"))
    assert not offers_a_rule(refuse(user, CHECK))
    assert runs() == 2


def test_a_rule_for_a_folder_does_not_follow_a_link_out_of_it(commander, lab):
    first, second = lab.write("docs/first", "FIRST"), lab.write("docs/second", "SECOND")
    link = lab.root / "docs/link"
    link.symlink_to(lab.write("private/key", "PRIVATE"))
    user = ToolUser(commander)
    make_rule(user, tool("Read", file_path=str(first)))

    assert "SECOND" in user.results(tool("Read", file_path=str(second)))[0]
    card = refuse(user, tool("Read", file_path=str(link)))
    assert not offers_a_rule(card)
    assert "symbolic link" in card["details"]["why_no_rule"]


def test_a_rule_beats_no_denial_and_no_required_approval(commander, lab, runs):
    both = bash("./check.sh && ./other.sh")
    maker = ToolUser(commander)
    make_rule(maker)
    make_rule(maker, both)
    assert "CHECKED" in maker.results(both)[0]
    maker.agent.stop()

    commander.api.ok(
        "POST", "/personas", {"id": "no", "name": "No", "disallowed_tools": ["Bash(./check.sh)"]}
    )
    for mode in ("manual", "dontAsk"):
        denied = ToolUser(commander, commander.launch("no", permission_mode=mode))
        assert all("denied" in result for result in denied.results(CHECK, both))
        denied.agent.stop()

    lab.write(lab.config_dir / "settings.json", {"permissions": {"ask": ["Bash(./check.sh)"]}})
    asked = ToolUser(commander)
    assert not offers_a_rule(refuse(asked, CHECK))
    assert not offers_a_rule(refuse(asked, both))
    never_asks = ToolUser(commander, commander.launch(permission_mode="dontAsk"))
    assert not any("CHECKED" in result for result in never_asks.results(CHECK, both))
    assert runs() == 3


def test_a_rule_does_not_outrun_the_users_own_hook(commander, lab, runs):
    released, denial = lab.root / "released", json.dumps(approvals.denied("Against policy."))
    slow = f"cat >/dev/null; until [ -e {released} ]; do sleep 0.1; done; echo '{denial}'"

    def with_hook(**fields):
        entry = {"matcher": "Bash", "hooks": [{"type": "command", "command": slow, **fields}]}
        lab.write(lab.config_dir / "settings.json", {"hooks": {approvals.EVENT: [entry]}})
        return ToolUser(commander)

    make_rule(with_hook(**{"async": True}))
    user = with_hook()
    user.play(CHECK)
    assert "PermissionRequest hook" in user.card()["details"]["why_no_rule"]
    released.touch()
    user.wait_until_told("Against policy.")
    assert runs() == 1


def test_a_rule_does_not_beat_an_mcp_bindings_approval(commander, lab):
    command, call = small_server(lab, {"read": {"readOnlyHint": True}}), tool("mcp__small__read")
    program, *arguments = shlex.split(command)
    own = {"small": {"command": program, "args": arguments}}
    lab.write(lab.config_dir / ".claude.json", lab.cli_state | {"mcpServers": own})
    plain = ToolUser(commander).connected("small")
    assert "RAN-read" in make_rule(plain, call)
    assert "RAN-read" in plain.results(call)[0]
    assert [rule["rule"] for rule in commander.api.results("/rules")] == ["mcp__small__read"]

    register(commander, "small", command=command, trust="trusted")
    bind(commander, "held", {"server_slug": "small", "require_approval": True})
    held = ToolUser(commander, commander.launch("held")).connected("small")
    held.play(call)
    assert held.post(held.card(), "allow_project").json()["code"] == "NOT_OFFERED"


def test_a_rule_is_offered_for_what_was_often_allowed_and_never_denied(commander, lab, runs):
    api, desk = commander.api, Desk(commander)
    commands = [f"./check.sh {name}" for name in ("kept", "dismissed", "denied", "escaped")]
    desk.agent.send(desk.script(*([bash(command)] for command in commands * 3)))
    for answered in range(12):
        assert len(api.results("/rule-offers")) == max(answered - 8, 0)
        desk.answer(desk.card(), "allow")
    desk.agent.settle()
    kept, dismissed, denied, _ = api.results("/rule-offers")
    assert (kept["rule"], kept["times_allowed"]) == ("Bash(./check.sh kept)", 3)

    refuse(ToolUser(commander, desk.agent), bash(commands[2]))
    assert api.post(f"/rule-offers/{denied['id']}").status_code == 404
    desk.play(bash(commands[3]))
    desk.card()
    desk.agent.press_until(desk.agent.terminal(), "\x1b", lambda: not desk.cards())
    api.ok("DELETE", f"/rule-offers/{dismissed['id']}")
    assert api.results("/rule-offers") == [kept]

    assert api.post(f"/rule-offers/{kept['id']}", json={"rule": "Bash"}).status_code == 400
    rule = api.ok("POST", f"/rule-offers/{kept['id']}")
    assert (api.results("/rules"), api.results("/rule-offers")) == ([rule], [])
    api.ok("DELETE", f"{rules_path(commander)}/{rule['id']}")
    assert api.results("/rule-offers") == []


def test_a_secret_that_is_stored_later_is_neither_listed_nor_offered(db, tmp_path):
    project = Project.objects.create(name="shop", path=str(tmp_path))
    made, offered = "Bash(./deploy tapir-crumpet)", "Bash(./check tapir-crumpet)"
    rule = rules.make(actor="robot", project_id=project.pk, text=made)
    Card.objects.create(session=Session.objects.create(project=project), rule=offered)
    RuleTally.objects.create(project=project, digest=Rule.digest_of(offered), times_allowed=3)
    assert [offer.rule for offer in rule_offers.current()] == [offered]

    masking.set_stored_secrets(["tapir-crumpet"])

    assert RuleSerializer(rule).data["rule"] == "Bash(./deploy [masked])"
    assert rule_offers.current() == []
    rules.revoke(actor="robot", project_id=project.pk, rule_id=rule.pk)
    assert "tapir" not in AuditEvent.objects.get(action="rule.revoke").target


def test_no_rule_applies_where_an_organisation_allows_only_its_own(seeded, tmp_path, monkeypatch):
    monkeypatch.setattr(config_files, "MANAGED_FOLDER", tmp_path)
    project = Project.objects.create(path=str(tmp_path))
    session = Session.objects.create(project=project, resolved_account=accounts.default())
    request = approvals.Request.parse({"tool_name": "Bash", "tool_input": {"command": "./check.sh"}})
    assert rule_answers.obstacle(session, request) == ""

    (tmp_path / "managed-settings.json").write_text('{"allowManagedPermissionRulesOnly": true}')

    assert "managed settings" in rule_answers.obstacle(session, request)


@pytest.mark.parametrize("answers", [["allow_project"], ["allow"] * 3])
def test_what_was_allowed_in_the_sandbox_is_not_allowed_outside_it(seeded, tmp_path, answers):
    def answer(session, decision):
        card = Card.objects.create(session=session, key=decision, state="answered", **offered)
        held_requests.act("robot", card, cards.Answer(decision))

    project = Project.objects.create(path=str(tmp_path))
    inside, outside = (
        launched(
            Session.objects.create(project=project, resolved_account=accounts.default()), sandbox=sandbox
        )
        for sandbox in (True, False)
    )
    asked = {"tool_name": "Bash", "tool_input": {"command": "./check.sh"}, "permission_suggestions": [{}]}
    request = approvals.Request.parse(asked)
    offered = {"rule": request.rule, "actions": [{"id": "allow_project"}]}
    for decision in answers:
        answer(inside, decision)
    for offer in rule_offers.current():
        rule_offers.accept(actor="robot", offer_id=offer.id)

    assert rule_answers.answer(inside, request) == request.allowed()
    assert rule_answers.answer(outside, request) is None
    answer(outside, "allow_project")
    answer(inside, "allow_project")
    assert rule_answers.answer(outside, request) == request.allowed()


def test_no_rule_outruns_the_hook_of_a_plugin_a_skill_or_an_agent(seeded, tmp_path):
    hooks = {"PermissionRequest": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "guard"}]}]}
    account, manifest = (
        Account(name="own", config_dir=str(tmp_path / "own")),
        "guard/.claude-plugin/plugin.json",
    )
    session = Session(project=Project(path=str(tmp_path / "shop")), resolved_account=account)
    command, page = (approvals.Request.parse({"tool_name": name}) for name in ("Bash", "WebFetch"))
    installed = {"plugins": {"guard@shop": [{"installPath": str(tmp_path / "guard")}]}}
    write(tmp_path, {"own/plugins/installed_plugins.json": json.dumps(installed)})
    write(tmp_path, {"own/settings.json": '{"enabledPlugins": {"guard@shop": true}}'})
    write(tmp_path, {"guard/more.json": json.dumps({"hooks": hooks})})

    for path, content in [
        ("guard/hooks/hooks.json", json.dumps({"hooks": hooks})),
        (manifest, json.dumps({"hooks": hooks})),
        (manifest, json.dumps({"hooks": ["./more.json"]})),
        ("guard/skills/careful/SKILL.md", f"---\nhooks: {json.dumps(hooks)}\n---\n"),
        ("shop/.claude/agents/careful.md", f"---\nhooks: {json.dumps(hooks)}\n---\n"),
    ]:
        assert rule_answers.obstacle(session, command) == ""
        write(tmp_path, {path: content})
        assert "may deny" in rule_answers.obstacle(session, command), content
        assert rule_answers.obstacle(session, page) == ""
        (tmp_path / path).unlink()
