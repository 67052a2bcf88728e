"""Bindings, the approval policy and the preview of a launch."""

import random
import re

import pytest

from claude_code.launching import mcp as cli
from mcp.models import McpServer
from sessions_app.models import Session

TOOLS = [{"name": "read", "hint": "read_only"}, {"name": "drop", "hint": "destructive"}]


@pytest.fixture
def session(project):
    for slug, trust in (("known", "trusted"), ("strange", "untrusted")):
        McpServer.objects.create(slug=slug, command="run", trust=trust, listed_tools=TOOLS)
    return Session.objects.create(project=project, persona_id="developer")


@pytest.fixture
def config_of(ok, session):
    def bound(*bindings):
        ok("put", "mcp/bindings/developer", {"bindings": bindings})
        return ok("post", f"mcp/sessions/{session.pk}/launch-config")

    return bound


def test_both_routes_replace_the_whole_set(ok, session):
    given = [
        {"server_slug": "known", "tool_allow": ["read", "mcp__known__read"]},
        {"server_slug": "strange", "require_approval": False, "importance": 2},
    ]
    answer = ok("put", "personas/developer/mcp-bindings", {"bindings": given})
    assert answer == ok("get", "mcp/bindings/developer")
    assert [(row["server_slug"], row["tool_allow"]) for row in answer["bindings"]] == [
        ("strange", None),
        ("known", ["read"]),
    ]
    clone = ok("post", "personas/developer/clone", {})
    ok("put", "mcp/bindings/developer", {"bindings": []})
    assert ok("get", "personas/developer/mcp-bindings") == {"bindings": []}
    assert ok("get", f"mcp/bindings/{clone['id']}") == answer


def test_a_bad_set_changes_nothing(admin, ok, session):
    good = {"server_slug": "known"}
    before = ok("put", "mcp/bindings/developer", {"bindings": [good]})
    for cause, bindings in {
        "There is no MCP server nope": [{"server_slug": "nope"}],
        "listed twice": [good, good],
        "A binding has only": [good | {"toolAllow": ["read"]}],
        "whole name": [good | {"tool_allow": ["*"]}],
        "Expected a list": [good | {"tool_allow": "read"}],
        "no more than 100": [good] * 101,
        "null": None,
    }.items():
        answer = admin.put("/api/mcp/bindings/developer", {"bindings": bindings})
        assert (answer.status_code, cause in answer.data["error"]) == (400, True), answer.data
    assert ok("get", "mcp/bindings/developer") == before
    assert admin.put("/api/mcp/bindings/nobody", {"bindings": []}).status_code == 404


def test_an_explicit_choice_wins_and_otherwise_trust_and_hints_decide(admin, session, config_of):
    for slug, tools, explicit, reason, spared in [
        ("known", ["read"], None, "", ["mcp__known__read"]),
        ("known", None, None, "drop may be destructive", []),
        ("known", None, False, "", ["mcp__known"]),
        ("known", ["read"], True, "its binding requires it", []),
        ("strange", ["read"], None, "it is untrusted", []),
        ("strange", ["drop"], False, "", ["mcp__strange__drop"]),
    ]:
        config = config_of({"server_slug": slug, "tool_allow": tools, "require_approval": explicit})
        assert (config["servers"][0]["approval_reason"], config["allowedTools"]) == (reason, spared)
        assert (config["blocksDangerousSkip"], config["strictMcpConfig"]) == (bool(reason), True)
        launch = admin.post(f"/api/sessions/{session.pk}/launch", {"dangerous": True, "dry_run": True})
        assert launch.status_code == (409 if reason else 200)
        assert (reason or config["configPath"]) in launch.text


def test_a_trusted_server_that_never_listed_its_tools_asks(config_of):
    McpServer.objects.update(listed_tools=None, problem="No answer within 20 s.")
    config = config_of({"server_slug": "known"})
    assert config["blocksDangerousSkip"] is True
    assert config["warnings"] == ["known failed its last test. No answer within 20 s."]


def test_only_a_persona_with_bindings_loses_the_users_own_servers(config_of):
    assert (config_of()["strictMcpConfig"], config_of()["configPath"]) == (False, None)
    off = config_of({"server_slug": "known", "enabled": False})
    assert (off["strictMcpConfig"], off["servers"], off["warnings"]) == (True, [], [])


def test_whatever_will_not_work_is_a_warning(ok, session, config_of):
    ok("post", "mcp/local", {"slug": "locked", "command": "run", "auth_ref": "absent"})
    ok("patch", "personas/developer", {"tools": ["Read"]})
    bindings = [{"server_slug": slug, "tool_allow": ["raed"]} for slug in ("known", "locked", "strange")]
    config_of(*bindings)
    ok("delete", "mcp/local/strange")

    warnings = config_of(*bindings)["warnings"]

    causes = ["absent is not in the vault", "no longer available", "did not offer raed", "Add mcp__known"]
    assert all(cause in warning for cause, warning in zip(causes, warnings, strict=True)), warnings
    assert set(warnings) <= set(ok("post", f"sessions/{session.pk}/launch", {"dry_run": True})["warnings"])


def test_the_guard_stops_exactly_the_servers_other_tools(tmp_path):
    chance = random.Random(6)

    def name():
        return "".join(chance.choices("ab_-.|($", k=chance.randint(1, 3)))

    for _ in range(300):
        allowed = [name() for _ in range(chance.randint(1, 4))]
        part = cli.part({}, [cli.Limits("s", allowed, [], False, allowed)], tmp_path)
        (guard,) = part.settings["hooks"]["PreToolUse"]
        spared = {cli.rule("s", tool) for tool in allowed}
        for called in (*spared, *(cli.rule("s", name()) for _ in range(10))):
            assert bool(re.search(guard["matcher"], called)) == (called not in spared)
        assert not any(
            re.search(guard["matcher"], other) for other in ("Bash", "mcp__s2__a", "mcp__t__mcp__s__a")
        )
