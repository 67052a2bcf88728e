"""A host gets only the secrets that it is granted. Skills and MCP servers run there."""

import contextlib
import json
import time

import pytest

from claude_code.program.scripted_model import tool
from core.models import Host, Pool
from tests.inbox.desk import bash
from tests.mcp.agents import ToolUser, bind, register
from tests.mcp.conftest import oauth
from tests.mcp.servers import small_server
from tests.support import clocks
from tests.support.far import Far
from tests.support.folders import paths_under
from vault import entries, verbs

__all__ = ["oauth"]


def ask(host, verb, **request):
    return verbs.answer({"verb": verb, "instance": "prod", **request}, actor="test", host_id=host.pk)


def store(host, name):
    fields = {"fields": {}, "generate": False, "length": None, "by": "agent", "quiet": False}
    return ask(host, "set", name=name, secret="from the host", **fields)


def files_of(far):
    kept = [path for path in paths_under(far.lab.home, "*") if path.is_file()]
    return b"".join(path.read_bytes() for path in kept)


@pytest.mark.parametrize("is_pooled", [False, True])
def test_to_a_host_the_vault_holds_only_what_it_is_granted(seeded, is_pooled):
    pool = Pool.objects.create(name="builds", engine="podman", image="agent") if is_pooled else None
    host = Host.objects.create(name="build", command=["true"], pool=pool)
    other = Host.objects.create(name="other", command=["true"])
    shared, kept = (entries.save(actor="test", entry_id=None, name=name, secret=name) for name in ("a", "b"))
    (pool or host).vault_entries.add(shared)
    other.vault_entries.add(kept)

    assert ask(host, "get", name="A", reveal=True) == {"secret": "a"}
    refusals = [
        *(ask(host, verb, name="b", reveal=True) for verb in ("get", "delete", "restore")),
        ask(host, "exec", names=["a", "b"], program="env"),
        store(host, "b"),
    ]
    grantee = "the pool builds" if is_pooled else "the host build"
    assert all(f"'b' is not granted to {grantee}" in answer["refused"] for answer in refusals)
    assert ask(host, "get", name="c", reveal=True)["refused"] == refusals[0]["refused"].replace("'b'", "'c'")
    assert entries.reveal(actor="test", entry=entries.named("b")) == "b"

    assert (store(host, "c")["created"], store(host, "c")["created"]) == (True, False)
    assert [entry["name"] for entry in ask(host, "list")["entries"]] == ["a", "c"]
    assert [entry["name"] for entry in ask(other, "list")["entries"]] == ["b"]


def test_a_launch_names_what_its_host_lacks_and_gets_it_once_that_is_granted(far, commander):
    api, secrets = commander.api, {"docs key": "made-up-docs-key-1", "deploy": "made-up-deploy-key-2"}
    for name, secret in secrets.items():
        api.ok("POST", "/vault", {"name": name, "secret": secret})
    values = {"api_key": "made-up-team-key-3", "base_url": far.lab.model.url}
    api.ok("POST", "/integrations", {"name": "Team", "provider": "anthropic", "values": values})
    command = small_server(far.lab, {"look": {"readOnlyHint": True}})
    register(commander, "docs", command=command, auth_ref="docs key", trust="trusted")
    bind(commander, "reader", {"server_slug": "docs"})
    commander.lab.write(commander.home / "skills/tidy/SKILL.md", "---\ndescription: Tidy up\n---\nRun it.")
    commander.lab.write(commander.home / "skills/tidy/run", "#!/bin/sh\necho tidied\n", 0o755)
    api.ok("PUT", "/personas/reader/skills", {"skill_packs": [{"skill_pack_slug": "tidy"}]})

    billed = far.create(provider_override="Team")
    refusal = api.post(f"{billed.path}/launch", json={})
    assert "The integration 'Team' is not granted to the host far" in refusal.json()["error"]
    agent = far.create(persona_id="reader")
    agent.launch()
    assert "the vault entry 'docs key' is not granted to the host far" in " ".join(agent.row()["warnings"])
    agent.stop()
    assert b"made-up-docs" not in files_of(far)
    assert b"made-up-team" not in files_of(far)

    commander.run("hosts", "grant", "far", "docs key").check_returncode()
    api.ok("PATCH", far.path, {"integrations": ["Team"]})
    agent = far.create(persona_id="reader", provider_override="Team")
    agent.launch(permission_mode="manual")
    user = ToolUser(commander, agent).connected("docs")
    assert "RAN-look" in user.results(tool("mcp__docs__look"))[0]
    assert api.results("/mcp/servers")[0]["checked_at"] is None, "a host's word counts only for that host"

    (script,) = paths_under(far.lab.home, "skills/tidy/run")
    get = "commander vault get --instance prod --reveal --name"
    prompt = user.script([bash(f"{script}; {get} 'docs key'; {get} deploy; commander sessions")])
    agent.send(prompt)
    user.answer(user.card(), "allow")
    (printed,) = user.results_of(prompt)
    for expected in ("tidied", secrets["docs key"], "'deploy' is not granted", "only `commander vault`"):
        assert expected in printed


def test_a_tokens_lease_is_by_the_hosts_clock(commander, lab, oauth):
    commander.api.ok("POST", "/integrations", oauth.integration())
    with contextlib.closing(Far(commander, env=clocks.shifted_by(-86_400, lab.root))) as far:
        register(commander, "near", command=small_server(far.lab, {}), auth_ref="issuer")
        bind(commander, "lasting", {"server_slug": "near", "require_approval": False})
        agent = far.add().create(persona_id="lasting")
        assert "'issuer' is not granted" in " ".join(agent.launch()["warnings"])
        agent.stop()

        commander.api.ok("PATCH", far.path, {"integrations": ["issuer"]})
        agent.launch()

        (config,) = paths_under(far.lab.home, "runtime/*/*.mcp.json")
        arguments = json.loads(config.read_text())["mcpServers"]["near"]["args"]
        lease = json.loads(next(word for word in arguments if "lease" in word))["lease"]
        assert 0 < lease["renew_at"] - (time.time() - 86_400) < 43_200
