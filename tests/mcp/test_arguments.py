"""No secret reaches a server's arguments: it moves to a variable, or the server is refused."""

import dataclasses
import json
import shlex

import pytest

from claude_code.launching import mcp as cli
from core import accounts, nodes
from mcp import credentials
from mcp.models import McpServer
from node.shell import login_shell
from tests.mcp.test_import import launched
from vault.models import VaultEntry

POSTGRES = "npx -y @modelcontextprotocol/server-postgres"
BRIDGE = "npx mcp-remote@0.1.0 https://a.example --header"
# As it was written, with SECRET; as it runs; and the variable that it gains.
MOVES = [
    (
        "npx @upstash/context7-mcp@latest --api-key SECRET",
        "npx @upstash/context7-mcp@latest",
        "CONTEXT7_API_KEY",
    ),
    (
        "npx figma-developer-mcp --figma-api-key=SECRET --stdio",
        "npx figma-developer-mcp --stdio",
        "FIGMA_API_KEY",
    ),
    (
        "docker run -e HOME=/a -e API_TOKEN=SECRET image",
        "docker run -e HOME=/a -e API_TOKEN image",
        "API_TOKEN",
    ),
    (f"{POSTGRES} postgres://shop:SECRET@db/shop", f"{POSTGRES} postgres://shop@db/shop", "PGPASSWORD"),
    (f"{BRIDGE} 'X-Key: SECRET'", f"{BRIDGE} X-Key:${{MCP_HEADER_X_KEY}}", "MCP_HEADER_X_KEY"),
]


def as_file(commands):
    entries = {slug: shlex.split(command) for slug, command in commands.items()}
    return {"mcpServers": {slug: {"command": words[0], "args": words[1:]} for slug, words in entries.items()}}


def test_a_known_server_gets_its_secret_as_a_variable_whether_registered_or_imported(ok):
    ok("post", "vault", {"name": "key", "secret": "planted"})
    for number, (written, runs, variable) in enumerate(MOVES):
        ok(
            "post",
            "mcp/local",
            {"slug": f"typed{number}", "command": written.replace("SECRET", "${vault:key}")},
        )
        file = as_file({f"read{number}": written.replace("SECRET", "planted")})
        (outcome,) = ok("post", "mcp/import", file)["results"]
        assert outcome["notes"] == [f"It gets {variable} as a variable, since `ps` shows arguments."]
        for slug in (f"typed{number}", f"read{number}"):
            assert launched(slug) == cli.stdio(shlex.split(runs), {variable: "planted"})
    assert "planted" not in str(list(McpServer.objects.values()))

    ok("post", "mcp/import", as_file({"encoded": f"{POSTGRES} postgres://shop:a%40b@db/shop"}))
    assert launched("encoded")["env"] == {"PGPASSWORD": "a@b"}


def test_a_secret_inside_a_variable_moves_to_the_vault_and_comes_back_whole(ok):
    env = {
        "CONNECTION": "Server=db;User Id=shop;Password=planted-1;Encrypt=true",
        "HEADERS": '{"Authorization": "Bearer planted-2", "Version": "2022-06-28"}',
        "awsSecretAccessKey": "planted-3",
    }
    ok("post", "mcp/import", {"mcpServers": {"s": {"command": "run", "env": env}}})

    assert "planted" not in str(list(McpServer.objects.values()))
    assert (launched("s")["env"], VaultEntry.objects.count()) == (env, 3)


def test_the_bridge_fills_in_its_own_header_whatever_the_cli_has_under_that_name(ok):
    command = f"{BRIDGE} 'Authorization: Bearer ${{MCP_AUTH_TOKEN}}'"
    ok("post", "mcp/local", {"slug": "s", "command": command, "auth_ref": "key"})
    header = credentials.entry(McpServer.objects.get())["args"][-1]
    assert cli.expanded(header, {"MCP_AUTH_TOKEN": "planted"}) == shlex.split(command)[-1]


def test_any_other_secret_in_arguments_is_refused_and_an_import_takes_the_rest(admin, ok):
    refused = [
        "run ${vault:key}",
        "${vault:key}",
        "run --token planted",
        "run --token=${ANYTHING}",
        "run ${GITHUB_TOKEN}",
        "run ${A:-${vault:key}}",
        "run postgres://shop:${WORD}@db/shop",
        "sh -c 'run --api-key planted'",
        "sh -c 'run --api-key \"$KEY\"'",
        """run --config '{"region": "a", "apiKey": "planted"}'""",
        r"""run --config '"{\"accessKey\":\"planted\"}"'""",
        "sh -c 'cd /tmp && export API_TOKEN=planted && run'",
        "run 'Server=db;User Id=shop;Password=planted;'",
        "run --oauth2Bearer planted",
        "run -H X-API-Key planted",
        "docker run image @stripe/mcp --api-key=${vault:key}",
        "npx mcp-remote https://a.example/?key=${vault:key}",
    ]
    definitions = [{"command": command} for command in refused] + [
        {"command": "run ${OWN}", "env": {"OWN": "${vault:key}"}},
        {"command": "run ${OWN}", "auth_ref": "key", "auth_target": "OWN"},
        {"command": "docker run -e OTHER=${MCP_AUTH_TOKEN} image", "auth_ref": "key"},
        {"command": "npx @stripe/mcp --api-key ${vault:a}", "env": {"STRIPE_SECRET_KEY": "${vault:b}"}},
    ]
    for fields in definitions:
        answer = admin.post("/api/mcp/local", {"slug": "s", **fields}, format="json")
        assert (answer.status_code, "under variables (env)" in answer.text) == (400, True), fields
        assert "planted" not in answer.text

    harmless = [
        "docker run -v ${PWD}:/work -e GITHUB_TOKEN image",
        "run --credentials ${HOME}/key.json --region=${REGION:-eu}",
        "sh -c 'cd /tmp; run --auth none --verbose'",
        "sh -c 'cd /tmp; API_TOKEN=$(cat token) run'",
        "npx -y mcp-server-k8s-route53-tools --model claude-3-5-sonnet-20241022",
        "run --dsn postgres://db/shop --credentials key.json --no-auth stdio",
    ]
    commands = {f"s{number}": command for number, command in enumerate([*harmless, *refused])}
    file = as_file(commands | {"guessed": "run planted0123456789abcdef"})
    file["mcpServers"]["own"] = {"command": "run", "args": ["${OWN}"], "env": {"OWN": "Bearer planted"}}
    outcomes = ok("post", "mcp/import", file)["results"]
    assert [outcome["created"] for outcome in outcomes] == [True] * len(harmless) + [False] * (
        len(refused) + 2
    )
    assert all("`ps` shows it" in outcome["notes"][0] for outcome in outcomes[len(harmless) :])
    assert "planted" not in json.dumps(outcomes)
    assert (McpServer.objects.count(), VaultEntry.objects.count()) == (len(harmless), 0)


@pytest.mark.parametrize("origin", ["account Default", "your shell"])
def test_a_test_starts_nothing_whose_arguments_would_expand_to_a_secret(ok, monkeypatch, origin):
    ok("post", "mcp/local", {"slug": "s", "command": "run ${SHOP}"})
    exported = {"SHOP": "postgres://shop:planted@db/shop"}
    if origin == "your shell":
        login = dataclasses.replace(login_shell.login(), variables=exported)
        for reader in (login_shell, nodes.local().shell):
            monkeypatch.setattr(reader, "login", lambda: login)
    else:
        accounts.save(actor="test", account=accounts.default(), env=exported)

    tested = ok("post", "mcp/servers/s/test")

    assert tested["problem"] == tested["credential_problem"]
    assert (origin in tested["problem"], "planted" in tested["problem"]) == (True, False)


def test_an_identifier_or_a_way_to_log_in_is_no_secret(ok):
    command = "run --project-key SHOP --spaceKey=DOCS --auth browser --auth=device-code ${JIRA_PROJECT_KEY}"
    env = {"JIRA_PROJECT_KEY": "SHOP", "AUTH": "sso"}

    ok("post", "mcp/local", {"slug": "typed", "command": command, "env": env})
    ok("post", "mcp/import", as_file({"read": command}))

    assert launched("typed")["env"] == env
    assert launched("read")["args"][:5] == shlex.split(command)[1:6]


def test_an_admin_can_say_of_any_value_that_it_is_no_secret(admin, ok):
    def definitions(value):
        return [
            {"command": f"run --token {value} --key={value} postgres://shop:{value}@db/shop"},
            {"command": f"npx @stripe/mcp --api-key {value}"},
            {"command": "run", "env": {"API_KEY": value}},
            {
                "transport": "http",
                "endpoint": f"https://a.example/?key={value}",
                "headers": {"Cookie": value},
            },
        ]

    value = "ghp_" + "a1" * 18
    for number, (bare, marked) in enumerate(
        zip(definitions(value), definitions(f"${{plain:{value}}}"), strict=True)
    ):
        refusal = admin.post("/api/mcp/local", {"slug": "s", **bare}, format="json")
        assert (refusal.status_code, "${plain:VALUE}" in refusal.text) == (400, True)
        ok("post", "mcp/local", {"slug": f"s{number}", **marked})
        assert launched(f"s{number}") == credentials.entry(McpServer(**bare))

    entry = {"command": "run", "args": ["${plain:${SIGN_KEY}}"], "env": {"KEY": "${plain:SHOP}"}}
    ok("post", "mcp/import", {"mcpServers": {"read": entry}})
    assert credentials.entry(McpServer.objects.get(slug="read")) == cli.stdio(
        ["run", "${SIGN_KEY}"], {"KEY": "SHOP"}
    )
    assert not VaultEntry.objects.exists()

    for command in (
        "run --key ${plain:SHOP} --token planted",
        "run ${plain:${vault:key}}",
        "run --auth planted",
    ):
        assert admin.post("/api/mcp/local", {"slug": "s", "command": command}).status_code == 400
