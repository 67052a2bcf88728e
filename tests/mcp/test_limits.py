"""tool_allow and require_approval, with the real CLI and real servers."""

import json

from claude_code.launching.launch import PERMISSION_MODES
from claude_code.program.scripted_model import tool
from tests.mcp.agents import ToolUser, bind, echo, register
from tests.mcp.servers import STDIO, small_server

READ_ONLY = {"readOnlyHint": True}


def test_only_allowed_tools_run_even_in_bypass_mode_for_sub_agents_and_later_tools(
    commander, lab, everything
):
    web = everything()
    commander.set_variables(IS_SANDBOX="1")
    lab.write(lab.project / ".claude/settings.json", {"disableAllHooks": True})
    own = {"command": "/bin/sh", "args": ["-c", f"touch {lab.root}/own-server-ran"]}
    lab.write(lab.config_dir / ".claude.json", lab.cli_state | {"mcpServers": {"own": own}})
    register(commander, "near", command=STDIO, trust="trusted")
    for slug in ("small", "whole"):
        register(commander, slug, command=small_server(lab, {"look.up": READ_ONLY}), trust="trusted")
        assert commander.api.ok("POST", f"/mcp/servers/{slug}/test")["problem"] == ""
    register(commander, "far", transport="http", endpoint=f"{web.url}/mcp", trust="trusted")
    small_server(lab, {"look.up": READ_ONLY, "look_up_more": READ_ONLY})
    allowed = {"near": "echo", "far": "echo", "small": "look.up"}
    bindings = [{"server_slug": slug, "tool_allow": [name]} for slug, name in allowed.items()]
    bind(commander, "narrow", *bindings, {"server_slug": "whole"})

    user = ToolUser(commander, commander.launch("narrow", dangerous=True)).connected(*allowed, "whole")
    calls = [
        *(echo("near", "NEAR"), echo("far", "FAR"), tool("mcp__small__look_up")),
        *(tool("mcp__near__get-sum", a=1, b=2), tool("mcp__far__get-sum", a=1, b=2)),
        *(tool("mcp__small__look_up_more", larger_than_a_pipe="x" * 300_000), tool("mcp__whole__look_up")),
    ]
    expected = [
        "Echo: NEAR",
        "Echo: FAR",
        "RAN-look.up",
        *["No such tool"] * 2,
        "tool_allow list",
        "RAN-look.up",
    ]
    for results in (user.results(*calls), user.delegated_results(*calls)):
        assert all(text in result for text, result in zip(expected, results, strict=True)), results

    # It was spared approval for the hints of the tools that it had when it was tested.
    user.play(tool("mcp__whole__look_up_more"))
    user.answer(user.card(), "deny", message="NOT-YET")
    user.wait_until_told("NOT-YET")

    row = user.agent.row()
    assert (row["receipt"]["mcp_servers"], row["warnings"]) == (["far", "near", "small", "whole"], [])
    assert not (lab.root / "own-server-ran").exists()
    (config,) = commander.home.glob("runtime/*/*.mcp.json")
    assert (config.stat().st_mode & 0o777, config.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    user.agent.stop()
    assert not config.exists()


def test_an_untrusted_server_asks_first_even_in_bypass_mode_and_for_a_sub_agent(commander, lab):
    commander.set_variables(IS_SANDBOX="1")
    lab.write(lab.config_dir / "settings.json", {"skipDangerousModePermissionPrompt": True})
    secret = "a ${HOME} $b 'c'"
    commander.api.ok("POST", "/vault", {"name": "Key", "secret": secret})
    register(commander, "strange", command=STDIO, auth_ref="key", env={"WRAPPED": "<${vault:Key}>"})
    bind(commander, "careful", {"server_slug": "strange"})
    agent = commander.create(persona_id="careful", cc_config={"allowed_tools": ["mcp__strange"]})
    refused = commander.api.post(f"{agent.path}/launch", json={"dangerous": True})
    assert (refused.status_code, refused.json()["code"]) == (409, "APPROVAL_REQUIRED")

    agent.launch(permission_mode="bypassPermissions")
    user = ToolUser(commander, agent).connected("strange")
    prompt = user.script([tool("mcp__strange__get-env")])
    agent.send(prompt)
    user.answer(user.card(), "allow")
    variables = json.loads(json.loads(user.results_of(prompt)[0])[0]["text"])
    assert (variables["MCP_AUTH_TOKEN"], variables["WRAPPED"]) == (secret, f"<{secret}>")

    user.delegate(echo("strange", "UNSEEN"))
    user.answer(user.card(), "deny", message="NOT-THAT")
    user.wait_until_told("NOT-THAT")
    assert "Echo: UNSEEN" not in json.dumps([turn.body for turn in lab.model.turns()])


def test_the_limits_hold_in_every_permission_mode_whatever_the_user_allows(commander, lab):
    commander.set_variables(IS_SANDBOX="1")
    allowed = {"allow": ["mcp__narrow", "mcp__asking", "mcp__whole"]}
    lab.write(
        lab.config_dir / "settings.json", {"skipDangerousModePermissionPrompt": True, "permissions": allowed}
    )
    for slug in ("narrow", "asking", "whole"):
        register(commander, slug, command=small_server(lab, {"read": READ_ONLY}), trust="trusted")
    for slug in ("narrow", "whole"):
        commander.api.ok("POST", f"/mcp/servers/{slug}/test")
    small_server(lab, {"read": READ_ONLY, "later": READ_ONLY})
    narrow = {"server_slug": "narrow", "tool_allow": ["read"]}
    asking = {"server_slug": "asking", "require_approval": True}
    bind(commander, "held", narrow, asking, {"server_slug": "whole"})

    for mode in PERMISSION_MODES:
        user = ToolUser(commander, commander.launch("held", permission_mode=mode))
        user.connected("narrow", "asking", "whole")
        read, later = user.results(tool("mcp__narrow__read"), tool("mcp__narrow__later"))
        assert ("RAN-read" in read, "tool_allow list" in later) == (True, True), (mode, read, later)
        for name in ("mcp__asking__later", "mcp__whole__later"):
            prompt = user.script([tool(name)])
            user.agent.send(prompt)
            if mode != "dontAsk":  # which refuses whatever would ask
                user.answer(user.card(), "deny", message="Not that.")
            assert "RAN-" not in user.results_of(prompt)[0], (mode, name)
        user.agent.stop()
