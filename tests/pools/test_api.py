"""Making, changing and deleting pools."""

import pytest

from core.models import Host, Pool
from hosts.pools import upkeep
from personas import registry
from personas.exchange import files

POOL = {"name": "Builds", "engine": "podman", "image": "localhost/agent:1"}


def add_host(phase=Host.Phase.READY, **fields):
    return Host.objects.create(name="one", command=["old"], pool=Pool.objects.get(), phase=phase, **fields)


def test_an_admin_makes_a_pool_and_an_operator_sees_all_but_its_command(admin, client_as):
    made = admin.post("/api/pools", POOL | {"command": ["podman", "--url", "ssh://build"]})

    assert made.status_code == 201
    assert {"size": 0, "max_size": 10, "cpus": 2, "memory_mb": 4096}.items() <= made.json().items()
    assert client_as("operator").get("/api/pools").json()["results"] == [made.json() | {"command": []}]


@pytest.mark.parametrize(
    "wrong",
    [
        {"engine": "lxc"},
        {"image": "--privileged"},
        {"cpus": "nan"},
        {"cpus": 0},
        {"memory_mb": 1},
        {"command": "podman --remote"},
        {"command": ["pod\nman"]},
        {"network": "container:other"},
        {"network": "host"},
        {"reachable": ["10.0.0.300"]},
        {"reachable": "db.internal"},
        {"reachable": ["db.internal"], "engine": "kubernetes"},
        {"namespace": "agents"},
        {"privileged": True},
    ],
)
def test_a_wrong_field_is_refused_by_name(admin, wrong):
    answer = admin.post("/api/pools", POOL | wrong)

    assert answer.status_code == 400
    assert next(iter(wrong)) in answer.content.decode()
    assert not Pool.objects.exists()


def test_a_pool_with_hosts_keeps_its_engine_and_gives_them_its_new_command(admin):
    path = f"/api/pools/{admin.post('/api/pools', POOL).json()['id']}"
    host = add_host()

    assert admin.patch(path, {"engine": "docker"}).status_code == 400
    assert admin.patch(path, {"open_network": True}).status_code == 200
    assert admin.patch(path, {"open_network": False}).status_code == 400
    assert admin.patch(path, {"command": ["/opt/podman"]}).json()["size"] == 1

    host.refresh_from_db()
    assert host.command[:2] == ["/opt/podman", "exec"]


def test_the_filter_of_a_lost_host_is_left_alone(admin):
    admin.post("/api/pools", POOL | {"command": ["/no/podman"]})
    add_host(state=Host.State.LOST)
    assert upkeep.filter_all(Pool.objects.get())

    Host.objects.update(state=Host.State.OFFLINE)
    assert not upkeep.filter_all(Pool.objects.get())


def test_a_pool_is_deleted_only_when_its_hosts_have_gone_or_cannot_be_destroyed(admin):
    pool_id = admin.post("/api/pools", POOL).json()["id"]
    host = add_host()
    assert admin.delete(f"/api/pools/{pool_id}").json()["code"] == "IN_USE"
    Host.objects.update(phase=Host.Phase.LEAVING)
    assert admin.delete(f"/api/pools/{pool_id}").json()["code"] == "IN_USE"

    Host.objects.update(engine_says="The connection was refused.")

    assert admin.get(f"/api/deletions/pool/{pool_id}").json()["effects"][0]["names"] == [
        f"commander-{host.key}"
    ]
    assert admin.delete(f"/api/pools/{pool_id}").status_code == 204
    assert Host.objects.get().phase == Host.Phase.GONE


def test_the_admins_form_takes_the_command_on_one_line(admin):
    numbers = {"cpus": 1, "memory_mb": 1024, "max_size": 3, "wait_s": 60, "volume_gb": 5}
    typed = POOL | numbers | {"engine": "kubernetes", "command": "kubectl --context 'my cluster'"}

    assert admin.post("/admin/core/pool/add/", typed, format="multipart").status_code == 302

    pool = Pool.objects.get()
    assert pool.command == ["kubectl", "--context", "my cluster"]
    add_host(engine_says="Unschedulable")
    assert "Unschedulable" in admin.get(f"/admin/core/pool/{pool.pk}/change/").content.decode()
    assert "1 of 3" in admin.get("/admin/core/pool/").content.decode()
    assert admin.post(f"/admin/core/pool/{pool.pk}/change/", typed, format="multipart").status_code < 500


def test_the_admins_form_takes_reachable_places_with_commas_or_spaces(admin):
    numbers = {"cpus": 1, "memory_mb": 1024, "max_size": 3, "wait_s": 60, "volume_gb": 5}
    typed = POOL | numbers | {"reachable": " 10.0.4.0/24,db.internal:5432,  [fd00::1]:80 "}

    assert admin.post("/admin/core/pool/add/", typed, format="multipart").status_code == 302

    page = admin.get(f"/admin/core/pool/{Pool.objects.get().pk}/change/").content.decode()
    assert "10.0.4.0/24, db.internal:5432, [fd00::1]:80" in page


def test_a_personas_editor_offers_a_pool_only_once_there_is_one(admin):
    editor = "/admin/personas/persona/developer/change/"
    assert b"requires_pool" not in admin.get(editor).content

    admin.post("/api/pools", POOL)

    assert b"requires_pool" in admin.get(editor).content
    assert admin.patch("/api/personas/developer", {"requires_pool": True}).json()["requires_pool"]
    assert "requires_pool: true" in files.render(registry.get("developer"))
