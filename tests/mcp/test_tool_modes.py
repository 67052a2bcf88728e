"""Each tool of a binding is off, allowed or asks."""

import re
from pathlib import Path

import pytest

from claude_code.launching import mcp as cli
from mcp import policy
from mcp.models import McpBinding, McpServer
from mcp.policy import Grant, Reach
from personas.models import Persona

LISTED = [{"name": "get", "hint": "read_only"}, {"name": "put", "hint": "additive"}, {"name": "drop"}]


def outcome(part, name):
    """What the CLI does with a call, in a mode that would ask nothing by itself."""
    rules, tool = part.settings.get("permissions", {}), cli.rule("s", name)
    hooks = part.settings.get("hooks", {}).get("PreToolUse", [])
    run = [hook["hooks"][0]["command"] for hook in hooks if re.search(hook["matcher"], tool)]
    if {tool, cli.rule("s")} & set(rules.get("deny", [])) or cli.REFUSE in run:
        return "off"
    return "asks" if {tool, cli.rule("s")} & set(rules.get("ask", [])) or cli.ASK in run else "allowed"


@pytest.mark.parametrize(
    ("trust", "binding", "get_put_drop_later"),
    [
        ("untrusted", {}, "asks asks asks asks"),
        ("untrusted", {"tool_modes": {"get": "allowed", "drop": "off"}}, "allowed asks off asks"),
        ("untrusted", {"tool_modes": {"get": "allowed"}, "tool_allow": ["get"]}, "allowed off off off"),
        ("untrusted", {"tool_modes": {"get": "off"}, "tool_allow": ["get", "put"]}, "off asks off off"),
        (
            "untrusted",
            {"tool_modes": {"put": "asks"}, "require_approval": False},
            "allowed asks allowed allowed",
        ),
        ("trusted", {"tool_modes": {"drop": "asks"}}, "allowed allowed asks asks"),
        ("trusted", {"tool_modes": {"drop": "off"}}, "allowed allowed off asks"),
        ("trusted", {"tool_modes": {"get": "allowed"}}, "allowed asks asks asks"),
        ("trusted", {"tool_modes": {"get": "allowed"}, "require_approval": True}, "allowed asks asks asks"),
    ],
)
def test_a_tools_own_mode_comes_before_the_bindings_default(trust, binding, get_put_drop_later):
    grant = Grant(McpServer(slug="s", trust=trust, listed_tools=LISTED), McpBinding(**binding))
    part = cli.part({}, [grant.limits], Path("/runtime"))
    outcomes = [outcome(part, name) for name in ("get", "put", "drop", "later")]
    assert outcomes == get_put_drop_later.split()
    assert grant.require_approval == ("asks" in outcomes[:3])


def test_a_child_gets_the_stricter_mode_of_each_tool():
    child = Reach(require_approval=False, tool_modes={"get": "allowed", "put": "allowed", "drop": "asks"})
    parent = Reach(require_approval=True, tool_modes={"get": "allowed", "drop": "off"})
    assert child.within(parent).tool_modes == {"get": "allowed", "put": "asks", "drop": "off"}
    assert child.within(Reach()).tool_modes == {"drop": "asks"}


def test_modes_are_checked_and_a_name_that_the_server_lacks_is_a_warning(ok, admin):
    ok("post", "mcp/local", {"slug": "s", "command": "true"})
    McpServer.objects.update(listed_tools=LISTED)

    def put(**fields):
        return admin.put("/api/mcp/bindings/developer", {"bindings": [{"server_slug": "s", **fields}]})

    for wrong in ({"get": "sometimes"}, {"*": "off"}, {"put": "allowed"}):
        assert put(tool_allow=["get"], tool_modes=wrong).status_code == 400
    (binding,) = put(tool_allow=["get", "gte"], tool_modes={"mcp__s__drpo": "off"}).json()["bindings"]
    assert binding["tool_modes"] == {"drpo": "off"}
    warnings = policy.of(Persona.objects.get(pk="developer")).warnings
    assert warnings == ["s did not offer gte, drpo when it was last tested."]
    assert "tool_modes" not in put().json()["bindings"][0]
