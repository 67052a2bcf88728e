"""What is settled about a launch in a pool before any engine is asked."""

import pytest

from core import accounts
from core.models import Host, Pool, Project
from hosts.pools import upkeep
from personas.models import Persona
from sessions_app.launch import pool_hosts
from sessions_app.models import Session
from tests.support.lab import PINNED_CLI
from tests.support.repositories import init
from vault import entries
from worktrees.models import Worktree


@pytest.fixture
def launch(admin, tmp_path):
    project = Project.objects.create(name="Shop", path=str(init(tmp_path / "shop", {"a.txt": "one\n"})))

    def post(persona_id=None, **options):
        session = Session.objects.create(project=project, persona_id=persona_id)
        return admin.post(f"/api/sessions/{session.pk}/launch", options).json()

    return post


def add_pool(name="Builds", **fields):
    return Pool.objects.create(name=name, engine="podman", image="agent", command=["/no/podman"], **fields)


def give_token():
    accounts.save(actor="test", account=accounts.default(), env={"CLAUDE_CODE_OAUTH_TOKEN": "made-up"})


def test_a_login_that_lives_in_a_folder_is_refused_with_the_way_round(launch):
    refusal = launch(pool_id=add_pool().pk)

    assert refusal["code"] == "NO_TOKEN"
    assert "claude setup-token" in str(refusal)
    assert not Host.objects.exists()


def test_a_pool_must_exist_and_needs_a_worktree(launch):
    assert launch(pool_id=404)["code"] == "NOT_FOUND"
    assert "worktree" in str(launch(pool_id=add_pool().pk, worktree=False))


def test_a_persona_that_requires_a_pool_runs_nowhere_else(launch):
    give_token()
    Persona.objects.filter(pk="developer").update(requires_pool=True)
    assert launch("developer")["code"] == "POOL_REQUIRED"

    add_pool(max_size=0)
    assert launch("developer")["code"] == "POOL_FULL"
    assert launch("developer", worktree=False)["code"] == "POOL_REQUIRED"

    add_pool("Other")
    assert launch("developer")["code"] == "POOL_REQUIRED"


def test_an_engine_that_cannot_be_run_leaves_no_worktree_and_a_pool_that_can_be_deleted(launch, admin):
    give_token()
    pool = add_pool(max_size=1)

    assert "/no/podman cannot be run" in str(launch(pool_id=pool.pk))
    assert "/no/podman cannot be run" in str(launch(pool_id=pool.pk))
    upkeep.PoolUpkeep().step()

    assert not Worktree.objects.exists()
    assert "/no/podman" in admin.get(f"/api/pools/{pool.pk}").json()["problem"]
    assert admin.delete(f"/api/pools/{pool.pk}").status_code == 204


def test_a_preview_names_the_secrets_that_the_pool_lacks(admin, tmp_path, monkeypatch):
    monkeypatch.setenv("COMMANDER_CLAUDE_BIN", str(PINNED_CLI))
    project = Project.objects.create(name="Shop", path=str(init(tmp_path / "shop", {"a.txt": "one\n"})))
    pool, key = add_pool(), entries.save(actor="test", entry_id=None, name="docs key", secret="made-up")
    give_token()
    admin.post("/api/mcp/local", {"slug": "docs", "command": "true", "auth_ref": "docs key"})
    admin.put("/api/personas/developer/mcp-bindings", {"bindings": [{"server_slug": "docs"}]})
    values = {"api_key": "made-up-team-key", "base_url": "http://127.0.0.1:9"}
    admin.post("/api/integrations", {"name": "Team", "provider": "anthropic", "values": values})

    def preview(**fields):
        body = {"persona_id": "developer", **fields}
        return str(admin.post(f"/api/projects/{project.pk}/launch-preview", body).json())

    assert "not granted" not in preview()
    assert "is not granted to the pool Builds" in preview(pool_id=pool.pk)
    pool.vault_entries.add(key)
    assert "not granted" not in preview(pool_id=pool.pk)

    billed = Session.objects.create(project=project, provider_override="Team")
    refusal = admin.post(f"/api/sessions/{billed.pk}/launch", {"pool_id": pool.pk}).json()
    assert (refusal["code"], Host.objects.exists()) == ("NOT_GRANTED", False)


def test_only_a_host_that_stays_takes_a_pools_room(seeded):
    pool = add_pool(max_size=1)
    host = Host.objects.create(name="one", command=["true"], pool=pool, phase=Host.Phase.MAKING)
    assert not pool_hosts.has_room(pool.pk)

    Host.objects.filter(pk=host.pk).update(phase=Host.Phase.LEAVING)
    assert pool_hosts.has_room(pool.pk)
