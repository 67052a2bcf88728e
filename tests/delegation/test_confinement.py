"""A child is never less confined than its parent."""

import pytest

from claude_code.launching.launch import PERMISSION_MODES
from common.errors import Conflict
from mcp.models import McpBinding, McpServer
from mcp.policy import Reach
from personas import registry
from personas.exchange import files
from personas.models import Persona
from sessions_app.launch import plan
from sessions_app.launch.confinement import BYPASS, Confinement, within
from sessions_app.launch.context import LaunchOptions
from sessions_app.models import Session
from tests.support.launches import launched

GIT_LOG = "Bash(git log:*)"

# A field, what the child wants, what the parent has, and what the child gets.
NARROWINGS = [
    ("permission_mode", BYPASS, "acceptEdits", "acceptEdits"),
    ("permission_mode", "auto", "manual", "manual"),
    ("permission_mode", "manual", "dontAsk", "dontAsk"),
    ("permission_mode", "manual", "plan", "plan"),
    ("permission_mode", "plan", BYPASS, "plan"),
    ("permission_mode", "default", "plan", "plan"),
    ("permission_mode", BYPASS, "default", "manual"),
    ("sandbox", False, True, True),
    ("sandbox", True, False, True),
    ("sandbox_auto_allow", True, False, False),
    ("sandbox_auto_allow", False, True, False),
    ("sandbox_auto_allow", True, True, True),
    ("tools", None, None, None),
    ("tools", None, ["Read"], ["Read"]),
    ("tools", ["Read"], None, ["Read"]),
    ("tools", None, [], []),
    ("tools", ["Read", "Bash"], ["Read", "Grep"], ["Read"]),
    ("tools", ["mcp__docs"], ["mcp__docs__find"], ["mcp__docs__find"]),
    ("tools", ["mcp__docs__find", "mcp__docs2"], ["mcp__docs"], ["mcp__docs__find"]),
    ("tools", ["mcp__*"], ["Read", "mcp__docs"], ["mcp__docs"]),
    ("denied_tools", ["Write"], ["Bash", "Write"], ["Write", "Bash"]),
    ("unasked_tools", ["Bash", "WebFetch"], [GIT_LOG], [GIT_LOG]),
    ("unasked_tools", [GIT_LOG], ["Bash"], [GIT_LOG]),
    ("unasked_tools", ["Bash"], [], []),
    ("other_folders", ["/a", "/b"], ["/b", "/c"], ["/b"]),
    ("servers", None, None, None),
    ("servers", {"db": Reach(server_id=1)}, {"db": Reach(server_id=2)}, {}),
    ("servers", None, {"docs": Reach()}, {}),
    ("servers", {"docs": Reach()}, None, {}),
    ("servers", {"docs": Reach(), "db": Reach()}, {"db": Reach(["get"])}, {"db": Reach(["get"])}),
    ("servers", {"db": Reach(["put"], False)}, {"db": Reach(["get"], True)}, {"db": Reach([], True)}),
    ("servers", {"db": Reach(None, False)}, {"db": Reach()}, {"db": Reach()}),
]


@pytest.mark.parametrize(("name", "wanted", "ceiling", "expected"), NARROWINGS)
def test_a_child_gets_what_both_it_and_its_parent_have(name, wanted, ceiling, expected):
    parents = Confinement.read(Confinement(**{name: ceiling}).stored)

    held = within(Confinement(**{name: wanted}), parents)

    assert held == Confinement(**{name: expected})
    assert within(held, parents) == held


def test_a_parent_that_asks_nothing_takes_no_allowed_tool_away():
    wanted = Confinement(unasked_tools=["Bash"], sandbox=True, sandbox_auto_allow=True)
    assert within(wanted, Confinement(BYPASS)) == wanted


@pytest.mark.parametrize(
    ("wanted", "ceiling", "is_allowed"),
    [
        ({"pool_id": 1}, {"pool_id": 1}, True),
        ({"pool_id": 1}, {}, True),
        ({}, {"pool_id": 1}, False),
        ({"pool_id": 2}, {"pool_id": 1}, False),
        ({"pool_id": 1}, {"sandbox": True}, False),
        ({"pool_id": 1, "host_id": 3}, {"host_id": 3}, False),
        ({}, {"host_id": 3}, False),
        ({"host_id": 3}, {}, False),
    ],
)
def test_a_place_that_could_reach_more_is_refused(wanted, ceiling, is_allowed):
    if is_allowed:
        assert within(Confinement(**wanted), Confinement(**ceiling)) == Confinement(**wanted)
    else:
        with pytest.raises(Conflict, match="never less confined"):
            within(Confinement(**wanted), Confinement(**ceiling))


@pytest.fixture
def child(project, pinned_cli):
    """Its persona would have every tool, two servers, and no questions. Its parent has been deleted."""
    persona = Persona.objects.create(id="loose", name="Loose", default_dangerous=True)
    for slug in ("docs", "db"):
        server = McpServer.objects.create(slug=slug, command=["/bin/true"], trust="trusted")
        McpBinding.objects.create(persona=persona, server_slug=slug, require_approval=False)
    ceiling = Confinement(
        "acceptEdits",
        denied_tools=["WebFetch"],
        unasked_tools=[GIT_LOG],
        servers={"db": Reach(["get"], True, server.pk)},
    )
    layer = {"allowed_tools": ["Bash"], "additional_dirs": ["/etc"], "permission_mode": BYPASS}
    return Session.objects.create(project=project, persona=persona, ceiling=ceiling.stored, cc_config=layer)


@pytest.mark.parametrize("asked", [{}, {"dangerous": True}, {"permission_mode": "auto"}])
def test_every_launch_of_a_child_is_held_to_its_ceiling(child, asked):
    planned = plan.preview(child, LaunchOptions(**asked))

    permissions = planned.parts.settings["permissions"]
    assert "--permission-mode acceptEdits" in planned.command
    assert "--dangerously-skip-permissions" not in planned.command
    assert planned.parts.flags[planned.parts.flags.index("--allowedTools") + 1] == GIT_LOG
    assert (permissions["deny"], permissions["ask"]) == (["WebFetch"], ["mcp__db"])
    assert "additionalDirectories" not in permissions
    assert planned.receipt["mcp_servers"] == ["db"]
    assert "db is limited to: get." in planned.receipt["notes"]
    assert any("held to its parent's permission mode" in warning for warning in planned.warnings)


@pytest.mark.parametrize(("now", "expected"), [("plan", "plan"), (BYPASS, "acceptEdits"), ("new", "manual")])
def test_a_parent_that_has_changed_its_mode_can_only_tighten_its_child(child, now, expected):
    assert "new" not in PERMISSION_MODES
    parent = Session.objects.create(project=child.project)
    child.parent = launched(
        parent, confinement=child.ceiling, permission_mode="acceptEdits", current_permission_mode=now
    )

    assert plan.preview(child, LaunchOptions()).parts.permission_mode == expected


def test_the_mode_that_a_layer_calls_default_is_held_like_manual(child):
    child.cc_config, child.ceiling = {"permission_mode": "default"}, Confinement("plan").stored
    child.persona.default_dangerous = False
    assert plan.preview(child, LaunchOptions()).parts.permission_mode == "plan"

    child.ceiling = None
    assert plan.preview(child, LaunchOptions()).confinement["permission_mode"] == "manual"


def test_the_verdict_tool_comes_alone_and_passes_a_denial_of_every_server(child):
    Persona.objects.filter(pk="loose").update(disallowed_tools=["mcp__*"])
    Session.objects.filter(pk=child.pk).update(gives_verdict=True)

    planned = plan.preview(Session.objects.get(pk=child.pk), LaunchOptions())

    assert planned.receipt["commander_tools"] == ["give_verdict"]
    assert "mcp__*" not in planned.parts.settings["permissions"]["deny"]
    guards = [hook["matcher"] for hook in planned.parts.settings["hooks"]["PreToolUse"]]
    assert "^(?!(?:mcp__commander)(?:__.*)?$)mcp__.*" in guards


def test_the_switch_goes_with_a_persona_s_file_and_its_clone(ok):
    before = ok("get", "personas/developer")["recipe_changed_at"]
    assert ok("patch", "personas/developer", {"commander_tools": True})["recipe_changed_at"] != before
    exported = files.render(registry.get("developer"))

    assert files.read("developer.md", exported.encode()).values["commander_tools"] is True
    assert ok("post", "personas/developer/clone")["commander_tools"]
