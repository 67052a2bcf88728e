"""An account on a host logs in, shares and takes over sessions there."""

from tests.support.lab import QUIET_CLI
from tests.support.waiting import wait_for


def test_an_account_logs_in_on_its_host(far, commander):
    api = commander.api
    fields = {"name": "New", "host_id": far.id, "env": QUIET_CLI | {"HTTPS_PROXY": "http://127.0.0.1:9"}}
    login = "/accounts/{id}/login".format(**api.ok("POST", "/accounts", fields))

    api.ok("POST", login)

    wait_for(lambda: "Paste code here" in api.ok("GET", login)["text"], "the question")
    assert api.ok("GET", login)["url"].startswith("https://claude.")
    assert any("login" in process.cmdline() for process in far.lab.processes("claude"))
    api.ok("PATCH", login, {"text": "not a code"})
    wait_for(lambda: "the full code" in api.ok("GET", login)["text"], "the CLI's verdict")
    api.ok("DELETE", login)
    assert api.get(login).status_code == 404


def test_a_session_moves_only_between_the_accounts_of_its_host(far, commander):
    api = commander.api
    far.lab.write("home/claude-config/CLAUDE.md", "Be brief.")
    second = api.ok("POST", "/accounts", {"name": "Second", "host_id": far.id, "env": far.lab.account_env})
    offered = api.ok("GET", "/account-sharing", params={"host_id": far.id})
    assert api.ok("POST", f"/accounts/{second['id']}/share", offered)["names"] == ["CLAUDE.md"]
    agent = far.launch(task="Hello")
    conversation = agent.settle()["claude_session_id"]

    local = {"account_id": api.results("/accounts")[0]["id"]}
    for session in (agent, far.create()):
        assert api.post(f"{session.path}/move", json=local).json()["code"] == "OTHER_HOST"
    api.ok("POST", f"{agent.path}/move", {"account_id": second["id"]})

    row = agent.ask("And now?")
    assert (row["account_name"], row["claude_session_id"]) == ("Second", conversation)
    assert far.lab.model.turns()[-1].prompts == ["Hello", "And now?"]
