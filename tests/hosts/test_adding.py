"""Hosts in the API and in admin, and the projects and accounts that belong to them."""

import re

import pytest

from core.models import Account, AuditEvent, Host, Pool, Project
from tests.support import repositories
from tests.support.waiting import wait_for
from vault import entries

BUILD = {"name": "build", "command": "ssh -o 'User=a b' build commander node"}


def post(client, path, body):
    return client.post(path, body, format="json")


def test_a_command_is_a_list_or_a_string_and_only_admins_see_it(admin, client_as):
    words = ["ssh", "-o", "User=a b", "build", "commander", "node"]
    made = post(admin, "/api/hosts", BUILD).json()
    assert (made["command"], made["state"], made["vault_entries"]) == (words, "offline", [])
    assert post(admin, "/api/hosts", {"name": "other", "command": words}).json()["command"] == words
    assert post(admin, "/api/hosts", BUILD).status_code == 400

    assert client_as("operator").get(f"/api/hosts/{made['id']}").json()["command"] == []
    assert "User" not in str(list(AuditEvent.objects.values_list("details")))


@pytest.mark.parametrize(
    "wrong",
    [
        *({"command": command} for command in ("", [], [""], "ssh 'build", ["ssh", 1], {}, 7, None, "a\0b")),
        *({"name": "two\nlines"}, {"state": "online"}, {"vault_entries": ["missing"]}, {"integrations": [1]}),
    ],
    ids=str,
)
def test_a_wrong_field_is_refused_and_adds_nothing(admin, wrong):
    assert post(admin, "/api/hosts", BUILD | wrong).status_code == 400
    assert not Host.objects.exists()


def test_another_command_forgets_where_the_code_was_installed(admin):
    path = f"/api/hosts/{post(admin, '/api/hosts', BUILD).json()['id']}"
    Host.objects.update(program="/there/commander")
    admin.patch(path, {"name": "renamed"}, format="json")
    assert Host.objects.get().node_command[-2:] == ["/there/commander", "node"]
    admin.patch(path, {"command": "ssh other commander node"}, format="json")
    assert Host.objects.get().node_command == ["ssh", "other", "commander", "node"]


def test_a_pools_host_is_not_an_admins_to_change(admin, tmp_path):
    pool = Pool.objects.create(name="pool", engine="podman", image="agent")
    host = Host.objects.create(name="made", command=["true"], pool=pool, phase="making", state="lost")
    path = f"/api/hosts/{host.pk}"
    refusals = [
        admin.patch(path, {"name": "x"}, format="json"),
        admin.delete(path),
        admin.post(f"{path}/retry"),
    ]
    assert [refusal.json()["code"] for refusal in refusals] == ["POOLED_HOST"] * 3
    assert post(admin, "/api/projects", {"path": str(tmp_path), "host_id": host.pk}).status_code == 400
    Host.objects.update(phase="gone")
    assert admin.get("/api/hosts").json()["results"] == []


def test_forms_have_a_host_field_only_once_there_is_a_host(admin):
    pages = ["/admin/core/project/add/", "/admin/core/account/add/"]
    assert not any(b'name="host"' in admin.get(page).content for page in pages)

    added = admin.post("/admin/core/host/add/", BUILD | {"_save": ""}, format="multipart")

    assert added.url == f"/hosts?check={Host.objects.get().pk}"
    assert all(b'name="host"' in admin.get(page).content for page in pages)
    assert admin.get("/admin/core/host/").status_code == 200


def test_a_stale_form_does_not_bring_back_a_grant(admin):
    first, second = (entries.save(actor="test", entry_id=None, name=name, secret="s") for name in "ab")
    host_id = post(admin, "/api/hosts", BUILD | {"vault_entries": ["A"]}).json()["id"]
    page = admin.get(f"/admin/core/host/{host_id}/change/").content.decode()
    loaded = re.findall(r'name="initial-vault_entries" value="(\d+)"', page)
    admin.patch(f"/api/hosts/{host_id}", {"vault_entries": []}, format="json")

    ticked = {"initial-vault_entries": loaded, "vault_entries": [first.pk, second.pk]}
    assert (
        admin.post(f"/admin/core/host/{host_id}/change/", BUILD | ticked, format="multipart").status_code
        == 302
    )

    assert admin.get(f"/api/hosts/{host_id}").json()["vault_entries"] == ["b"]
    (effect,) = admin.get(f"/api/deletions/vault-entry/{second.pk}").json()["effects"]
    assert effect["names"] == ["build"]


def test_projects_and_accounts_stay_on_their_machine(admin, tmp_path):
    host = Host.objects.create(name="build", command=["true"])
    here, there = (Project.objects.create(name="p", path=str(tmp_path), host=place) for place in (None, host))
    account = Account.objects.create(name="there", host=host, config_dir="/config")
    moves = {f"projects/{here.pk}": host.pk, f"projects/{there.pk}": None, f"accounts/{account.pk}": None}
    for path, host_id in moves.items():
        assert admin.patch(f"/api/{path}", {"host_id": host_id}, format="json").json()["code"] == "OTHER_HOST"
    assert admin.patch(f"/api/accounts/{account.pk}", {"is_default": True}, format="json").status_code == 400
    assert admin.patch(f"/api/projects/{there.pk}", {"name": "Offline"}, format="json").status_code == 200
    assert b"Not known" in admin.get(f"/admin/core/account/{account.pk}/change/").content


def test_a_hosts_folders_are_read_there_and_an_offline_host_breaks_no_list(far, commander):
    api, on_host = commander.api, {"host_id": far.id}
    repositories.init(far.lab.project, {"a.txt": "one\n"})
    known = far.lab.trusted_folder("home/known")
    assert [row["path"] for row in api.results(f"/folders?path=~/kn&host_id={far.id}")] == [str(known)]
    assert [row["path"] for row in api.results("/projects/suggestions", **on_host)] == [str(known)]
    assert "does not exist on far" in api.post("/projects", json={"path": "~/none", **on_host}).text
    api.ok("POST", "/projects", {"path": "~/known", **on_host})
    assert api.post("/projects", json={"path": str(known), **on_host}).status_code == 400
    api.ok("POST", "/projects", {"path": str(known)})
    known.rmdir()
    states = [(row["host_name"], row["exists"], row["is_git"]) for row in api.results("/projects")]
    assert states == [("far", True, True), ("far", False, False), (None, False, False)]
    second = api.ok("POST", "/accounts", {"name": "Second", **on_host})
    assert second["config_dir"].startswith(str(far.lab.home))
    found = {row["check"]: row["state"] for row in api.results(f"{far.path}/checks")}
    assert {"Link": "ok", "Account far": "ok", "Account Second": "failed"}.items() <= found.items()
    far.launch(task="Hello").settle()

    far.cut()
    wait_for(lambda: "No route to host" in far.row()["problem"], "the reason")
    assert [row["exists"] for row in api.results("/projects")] == [True, True, False]
    assert api.ok("GET", f"/accounts/{second['id']}/status")["logged_in"] is None
    assert len(api.results("/quota")) == 3
    assert api.post("/projects", json={"path": "/", **on_host}).status_code == 503

    assert "still has projects: far, known" in api.delete(far.path).text
    assert api.ok("POST", f"{far.path}/lose")["state"] == "lost"
    for kind in ("projects", "accounts"):
        for row in api.results(f"/{kind}"):
            if row["host_id"]:
                api.ok("DELETE", f"/{kind}/{row['id']}")
    api.ok("DELETE", far.path)
    assert api.results("/hosts") == []
