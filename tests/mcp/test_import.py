"""Importing a .mcp.json."""

import json
import random
import string
import uuid

import pytest
from django.core.management import call_command

from claude_code.launching import mcp as cli
from mcp import credentials, importing
from mcp.models import McpServer
from vault.models import VaultEntry

SERVERS = {
    "git hub": {
        "command": "npx",
        "args": ["-y", "@scope/server", "/a folder"],
        "env": {"GITHUB_TOKEN": "planted-1", "LOG": " debug", "REGION": "${REGION}"},
        "timeout": 5,
    },
    "db": {"command": "serve", "env": {"DB": "postgres://shop:planted-2@db/shop", "KEY": "planted-3"}},
    "web": {
        "type": "http",
        "url": "http://127.0.0.1:9/mcp?key=planted-4&team=a",
        "headers": {"Authorization": "Bearer planted-5"},
    },
}
FILE = json.dumps({"mcpServers": SERVERS})


def launched(slug):
    """The entry as the CLI would understand it."""
    server = McpServer.objects.get(slug=slug)
    entry = credentials.connect(actor="test", server=server, launch_id=uuid.uuid4()).entry
    return json.loads(cli.expanded(json.dumps(entry), {}))


@pytest.fixture
def send(admin):
    return lambda content: admin.post("/api/mcp/import", content, content_type="application/json")


def test_secrets_move_to_the_vault_and_each_server_launches_as_it_did(ok, send):
    ok("post", "vault", {"name": "mcp/web/key", "secret": "someone else's"})

    answer = send(FILE)

    hub, _, web = answer.json()["results"]
    assert (hub["slug"], hub["vault_entries"]) == ("git_hub", ["mcp/git_hub/GITHUB_TOKEN"])
    assert hub["notes"] == ["It reads REGION from the agent's environment.", "Not imported: timeout."]
    assert web["vault_entries"] == ["mcp/web/Authorization", "mcp/web/key-2"]
    assert "planted" not in answer.text + str(list(McpServer.objects.values()))
    assert set(McpServer.objects.values_list("trust", flat=True)) == {"untrusted"}
    for slug, original in zip(("git_hub", "db", "web"), SERVERS.values(), strict=True):
        entry = launched(slug)
        assert all(entry[key] == value for key, value in original.items() if key != "timeout"), entry

    assert [outcome["created"] for outcome in send(FILE).json()["results"]] == [False] * 3
    assert VaultEntry.objects.count() == 6


def test_a_value_moves_to_the_vault_unless_it_plainly_is_a_setting(seeded):
    secrets = {"API_KEY_PROD": "open", "PASSWORD2": "sesame", "DB_LOGIN": "hunter22", "CODE": "tr0ub&dor"}
    settings = {"REGION": "us-east-1", "MODEL": "gpt-4o", "ZONE": "Europe/Berlin", "TOKEN_LIMIT": "4096"}
    entry = {"command": "run", "env": secrets | settings}

    [outcome] = importing.run(actor="test", document={"mcpServers": {"shop": entry}})

    assert outcome.vault_entries == [f"mcp/shop/{name}" for name in secrets]
    assert launched("shop")["env"] == entry["env"]


def test_any_secret_comes_back_as_it_went_in(seeded):
    chance = random.Random(6)
    alphabet = [*string.ascii_letters, *"$&'()*+,;=?@[]^`{|}~ é", "${", "://", "${vault:"]
    for number in range(60):
        secret = "x" + "".join(chance.choices(alphabet, k=chance.randint(8, 30))).replace("}", ")") + "x"
        entry = {"command": "run", "args": [], "env": {"API_KEY": secret}}
        importing.run(actor="test", document={"mcpServers": {f"s{number}": entry}})
        assert launched(f"s{number}") == {"type": "stdio", **entry}
        assert secret not in str(McpServer.objects.values().get(slug=f"s{number}"))


def test_a_bad_file_is_explained_and_imports_nothing(send):
    def after_good_ones(entry, name="bad"):
        return json.dumps({"mcpServers": SERVERS | {name: entry}})

    for cause, content in {
        "line 1, column 17": '{"mcpServers": {,}}',
        "not JSON in UTF-8": b'{"a": "\xe9"}',
        "has no servers": "[]",
        "'a' twice": '{"mcpServers": {"a": {}, "a": {}}}',
        "limit of 1 MB": " " * (importing.MAX_BYTES + 1),
        "limit is 100": json.dumps({"mcpServers": dict.fromkeys(range(101))}),
        "bad: command": after_good_ones({}),
        "bad: args": after_good_ones({"command": "run", "args": "-y"}),
        "bad: type": after_good_ones({"type": "ws", "url": "ws://a"}),
        "bad: This field may not be null": after_good_ones(None),
        "git_hub is taken": after_good_ones({"command": "run"}, "git.hub"),
        "expands ${input:key}": after_good_ones({"command": "run", "env": {"API_KEY": "${input:key}"}}),
    }.items():
        answer = send(content)
        assert (answer.status_code, cause in answer.data["error"]) == (400, True), answer.data
    assert (McpServer.objects.count(), VaultEntry.objects.count()) == (0, 0)


def test_the_command_reads_a_file_as_windows_saves_it(seeded, tmp_path, capsys):
    path = tmp_path / ".mcp.json"
    servers = SERVERS | {"loose": {"command": " run ", "args": None, "env": None}}
    path.write_text(json.dumps({"mcpServers": servers}, indent=2), encoding="utf-8-sig", newline="\r\n")
    call_command("mcp", "import", path)
    assert "git_hub: imported. Moved to the vault: mcp/git_hub/GITHUB_TOKEN." in capsys.readouterr().out
    assert launched("loose")["command"] == "run"


def test_a_plugins_file_has_its_servers_at_the_top_and_names_its_own_folder(send, tmp_path):
    own = {"command": "${CLAUDE_PLUGIN_ROOT}/bin/serve"}
    notes, servers = send(
        json.dumps({"$schema": "x", "notes": {"command": "notes-server"}, "servers": own})
    ).data["results"]
    assert (notes["created"], launched("notes")["command"]) == (True, "notes-server")
    assert servers["notes"] == ["Edit it, and replace ${CLAUDE_PLUGIN_ROOT} with the plugin's folder."]
    assert "has no servers" in send('{"name": "shop", "scripts": {"test": "jest"}}').data["error"]

    (tmp_path / ".mcp.json").write_text(json.dumps({"local": own}))
    call_command("mcp", "import", tmp_path / ".mcp.json")
    assert launched("local")["command"] == f"{tmp_path}/bin/serve"
