"""Plants a secret wherever one can go, uses each, and then looks for them everywhere else."""

import base64
import contextlib
import json
import re
import shlex
from urllib.parse import quote_plus

import httpx
import psutil

from claude_code.program.scripted_model import tool
from tests.mcp.agents import ToolUser, bind, echo, register
from tests.mcp.servers import CLIENT_SECRET, NODE, STDIO
from tests.personas.governance.conftest import source
from tests.support.folders import paths_under
from vault.integrations import providers

__all__ = ["source"]

MARK = "PLANTED"
# What only the server's own code can do, or tell.
INSIDE = """
from django.contrib.auth.models import User
from django.test import Client
from core import sealing
from personas import registry
from personas.governance import publishing
registry.change(actor="test", persona_id="keeper", values={"publish_to_registry": True})
client = Client()
client.force_login(User.objects.get(username="robot"), "django.contrib.auth.backends.ModelBackend")
print(client.cookies.output(attrs=[], header="").strip())
print(sealing.unseal(publishing.publisher(), "private_key_enc"))
print(publishing.issue_token(actor="test", subscriber="branch"))
"""


def planted(name):
    return f"{MARK}-{name}-0123456789"


def use_integrations(api, source):
    """`source` stands in for each service, and answers with the secrets that it was sent."""
    source.answer = lambda call: (200, dict.fromkeys(["login", "username", "error"], str(call.headers)))
    for provider in providers.ALL:
        if provider.default_url:
            values = {field.name: planted(provider.type) for field in provider.fields if field.secret}
            body = {
                "name": provider.type,
                "provider": provider.type,
                "values": values | {"base_url": source.url},
            }
            path = f"/integrations/{api.ok('POST', '/integrations', body)['id']}"
            api.ok("POST", f"{path}/probe")
            assert api.patch(path, json={"values": values | {"base_url": "?"}}).status_code == 400
    api.ok("POST", "/integrations", source.integration(planted("manifest")))
    assert api.ok("POST", "/mcp/sync")["stale"]
    source.answer = lambda call: (200, source.signed())
    assert not api.ok("POST", "/mcp/sync")["stale"]


def every_page(commander, cookie, session_id):
    """The answer to each GET of the API, and the admin's pages about secrets."""
    paths = commander.api.get("/schema", params={"format": "json"}).json()["paths"]
    for path in (path.removeprefix("/api") for path in paths if "get" in paths[path]):
        row = "keeper" if re.search("persona|bindings", path) else str(session_id)
        yield commander.api.get(re.sub(r"\{\w+\}", row, path)).text
    with httpx.Client(
        base_url=commander.url, headers={"Cookie": cookie}, trust_env=False, verify=False
    ) as browser:
        for kind in ("vault/vaultentry", "vault/integration", "mcp/mcpserver", "governance/subscription"):
            listing = browser.get(f"/admin/{kind}/").raise_for_status().text
            yield listing
            for link in set(re.findall(rf'"(/admin/{kind}/\d+/change/)"', listing)):
                yield browser.get(link).raise_for_status().text
        yield browser.get("/admin/personas/persona/keeper/change/").raise_for_status().text


def test_no_secret_is_in_the_database_a_log_a_command_line_or_an_answer(
    commander, lab, oauth, everything, source
):
    api, seen = commander.api, {}
    by_token, by_oauth = everything(STATIC_TOKEN=planted("header")), everything(ISSUER=oauth.url)
    answers = []
    api.event_hooks["response"].append(lambda response: answers.append(response.read().decode()))
    entry = api.ok("POST", "/vault", {"name": "key", "secret": planted("first")})
    api.ok("PATCH", f"/vault/{entry['id']}", {"secret": planted("vault")})
    assert api.post("/vault", json={"name": "key", "secret": planted("twin")}).status_code == 409
    use_integrations(api, source)
    api.ok("POST", "/integrations", oauth.integration())
    imported = {
        "static": {"url": f"{by_token.url}/mcp", "headers": {"Authorization": f"Bearer {planted('header')}"}},
        "loud": {"command": "sh", "args": ["-c", "printenv API_KEY >&2"], "env": {"API_KEY": planted("env")}},
        "moved": {
            "command": NODE,
            "args": [*shlex.split(STDIO)[1:], "@stripe/mcp", "--api-key", planted("flag")],
        },
        "skipped": {"command": "run", "args": ["--token", planted("argument")]},
    }
    api.ok("POST", "/mcp/import", {"mcpServers": imported})
    assert "[masked]" in api.ok("POST", "/mcp/servers/loud/test")["problem"]
    assert api.post("/mcp/local", json={"slug": "s", "command": f"run --token {planted('typed')}"}).is_error
    register(commander, "near", command=STDIO, auth_ref="issuer", env={"KEY": "${vault:key}"})
    commander.set_variables(REGION=planted("account"))
    register(commander, "expanding", command=STDIO + " ${REGION}")
    register(commander, "minted", transport="http", endpoint=f"{by_oauth.url}/mcp", auth_ref="issuer")
    slugs = ("near", "moved", "static", "minted")
    bindings = [{"server_slug": slug, "require_approval": False} for slug in (*slugs, "expanding")]
    bind(commander, "keeper", *bindings)
    cookie, signing_key, reader_token = commander.run("shell", "--no-imports", "-c", INSIDE).stdout.split()

    agent = commander.create(persona_id="keeper", cc_config={"allowed_tools": ["Bash"]})
    agent.launch(dry_run=True)
    api.ok("POST", f"/mcp/sessions/{agent.id}/launch-config")
    assert "expanding: ${REGION}, an encrypted variable" in str(agent.launch()["warnings"])
    (config,) = commander.home.glob("runtime/*/*.mcp.json")
    relayed = json.loads(config.read_text())["mcpServers"]["near"]["env"]["MCP_AUTH_TOKEN"]
    count = "commander vault exec --instance prod --env KEY=key -- sh -c 'printf %s \"$KEY\" | wc -c'"
    user = ToolUser(commander, agent).connected(*slugs)
    *echoes, length = user.results(*(echo(slug, "WORKS") for slug in slugs), tool("Bash", command=count))
    assert all("Echo: WORKS" in result for result in echoes), echoes
    assert length == f'"{len(planted("vault"))}"'
    seen["command lines"] = ""
    for process in lab.processes():
        with contextlib.suppress(psutil.Error):
            seen["command lines"] += str(process.cmdline())
    seen["pages"] = str(list(every_page(commander, cookie, agent.id)))
    agent.stop()
    assert commander.run("vault", "rotate-key", "--instance", "prod").returncode == 0

    seen |= {"answers": str(answers), "model": json.dumps([turn.body for turn in lab.model.requests])}
    if "DATABASE_URL" in commander.env:
        seen["database"] = commander.run("dumpdata", check=True).stdout
    # The home with its database, the server's log, and the CLI's own files
    for path in paths_under(lab.root, "*"):
        with contextlib.suppress(OSError):
            seen[path] = path.read_text(encoding="latin-1") if path.is_file() else ""
    secrets = [
        MARK,
        CLIENT_SECRET,
        quote_plus(CLIENT_SECRET),
        signing_key,
        reader_token,
        relayed,
        *by_oauth.admitted(),
    ]
    secrets.append(base64.b64encode(MARK[:6].encode()).decode())
    assert [(place, secret) for place, text in seen.items() for secret in secrets if secret in text] == []
    stored = [text for place, text in seen.items() if re.search("database|sqlite3", str(place))]
    assert any("mcp/static/Authorization" in text for text in stored)  # the search does see rows
    assert api.ok("POST", f"/vault/{entry['id']}/reveal")["secret"] == planted("vault")
