import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from common.errors import Conflict
from personas import factory, registry
from personas.models import Persona


def history(ok, persona_id):
    return ok("get", f"personas/{persona_id}/prompt-history")["results"]


def test_a_changed_prompt_appends_a_version_and_a_revert_appends_another(ok):
    original = ok("get", "personas/developer")["current_prompt"]
    edited = ok("patch", "personas/developer", {"current_prompt": " Be brief.\r\n", "note": "shorter"})
    assert (edited["current_prompt"], edited["prompt_version"]) == (" Be brief.\n", 2)
    assert edited["operator_modified"]
    assert ok("patch", "personas/developer", {"current_prompt": " Be brief.\n"}) == edited

    assert ok("post", "personas/developer/prompt-revert", {"version": 1})["current_prompt"] == original
    assert [(row["version"], row["author"], row["note"]) for row in history(ok, "developer")] == [
        (3, "admin", "revert to v1"),
        (2, "admin", "shorter"),
        (1, "(factory)", "factory version 1"),
    ]


def test_patch_ignores_what_is_not_on_the_allowlist(ok):
    body = {"role": None, "id": "other", "source": "local", "sort_order": 1, "prompt_version": 9, "x": 1}
    saved = ok("patch", "personas/developer", body)
    assert [saved[name] for name in body if name != "x"] == ["", "developer", "builtin", 10, 1]


def test_a_stale_write_is_a_409_and_changes_nothing(ok, admin):
    loaded = ok("get", "personas/tester")["updated_at"]
    ok("patch", "personas/tester", {"role": "first", "expectedUpdatedAt": loaded})
    response = admin.patch("/api/personas/tester", {"role": "second", "expectedUpdatedAt": loaded})
    assert response.status_code == 409
    assert response.json()["error"] == "Persona changed since you loaded it — reload and reapply."
    assert ok("get", "personas/tester")["role"] == "first"


@pytest.mark.parametrize(("is_versioned", "winners"), [(True, 1), (False, 20)])
def test_twenty_concurrent_saves_leave_no_gap(transactional_db, is_versioned, winners):
    persona = registry.create(actor="test", persona_id="raced", values={"name": "Raced"})
    barrier = threading.Barrier(20)

    def save(number):
        try:
            barrier.wait()
            return registry.change(
                actor=f"writer {number}",
                persona_id="raced",
                values={"current_prompt": f"prompt {number}"},
                expected_updated_at=persona.updated_at if is_versioned else None,
            )
        except Conflict:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(20) as pool:
        assert len([saved for saved in pool.map(save, range(20)) if saved]) == winners
    assert [row.version for row in persona.history.all()] == list(range(winners + 1, 0, -1))
    assert registry.get("raced").current_prompt == persona.history.first().prompt


def test_bad_values_are_400s_that_name_the_cause(ok, admin):
    ok("patch", "personas/developer", {"current_prompt": "é" * 32768, "color": "hsl(10deg 50% 50% / 0.5)"})
    for body, cause in [
        ({"current_prompt": "é" * 32768 + "!"}, "65536"),
        ({"current_prompt": "a\0b"}, "current_prompt"),
        ({"color": "red;background:url(x)"}, "not a colour"),
        ({"bg_color": "#12345"}, "not a colour"),
        ({"model": "--dangerously-skip-permissions"}, "model"),
        ({"name": ""}, "name"),
        ({"tools": ["Read Grep"]}, "tools"),
        ({"skill_tags": "a"}, "skill_tags"),
        ({"expectedUpdatedAt": "yesterday"}, "expectedUpdatedAt"),
    ]:
        response = admin.patch("/api/personas/developer", body)
        assert (response.status_code, cause in str(response.json()["fields"])) == (400, True), body
    assert len(history(ok, "developer")) == 2
    assert admin.post("/api/personas", {"id": "Not a slug", "name": "x"}).status_code == 400
    assert admin.post("/api/personas", {"id": "tester", "name": "x"}).status_code == 409
    assert admin.post("/api/personas/tester/prompt-revert", {"version": 7}).status_code == 404
    assert admin.get("/api/personas/a%00b").status_code == 404


def test_a_colour_that_got_into_the_database_is_not_rendered(ok, admin):
    Persona.objects.filter(pk="tester").update(color="red;position:fixed", name="<b>T</b>")
    assert ok("get", "personas/tester")["color"] == ""
    page = admin.get("/admin/personas/persona/").text
    assert "position:fixed" not in page
    assert "<b>T</b>" not in page


def test_a_governed_persona_takes_only_its_three_narrowings(ok, admin):
    Persona.objects.filter(pk="tester").update(source="governed")
    saved = ok("patch", "personas/tester", {"enabled": False, "can_use_subagents": False})
    assert (saved["enabled"], saved["operator_modified"]) == (False, False)
    refusal = admin.patch("/api/personas/tester", {"enabled": True, "model": "opus"})
    assert refusal.status_code == 403
    assert refusal.json()["refused"] == ["model"]
    assert refusal.json()["editable"] == ["enabled", "subagent_eligible", "can_use_subagents"]
    for response in [
        admin.put("/api/personas/tester/skills", {"skill_packs": []}),
        admin.put("/api/personas/tester/cc-agents", {"agents": []}),
        admin.put("/api/cc/config/persona/tester", {"config": {}}),
        admin.post("/api/personas/tester/prompt-revert", {"version": 1}),
        admin.delete("/api/personas/tester"),
    ]:
        assert response.status_code == 403
    assert ok("post", "personas/tester/clone")["source"] == "local"


def test_the_factory_refreshes_only_unedited_builtins_and_reset_lets_it_again(ok, settings, tmp_path):
    ok("patch", "personas/developer", {"current_prompt": "Mine."})
    ok("put", "cc/config/persona/developer", {"config": {"effort": "low"}})
    ok("patch", "personas/tester", {"enabled": False})
    settings.FIXTURES = shutil.copytree(settings.FIXTURES, tmp_path / "fixtures")
    path = settings.FIXTURES / "personas.factory.json"
    shipped = json.loads(path.read_bytes())
    personas = [entry | {"current_prompt": ["Newer."]} for entry in shipped["personas"]]
    path.write_text(json.dumps({"factory_version": shipped["factory_version"] + 1, "personas": personas}))

    factory.seed()
    tester = ok("get", "personas/tester")
    assert (tester["current_prompt"], tester["prompt_version"], tester["enabled"]) == ("Newer.", 2, False)
    assert ok("get", "personas/developer")["current_prompt"] == "Mine."

    reset = ok("post", "personas/developer/reset")
    assert (reset["current_prompt"], reset["operator_modified"]) == ("Newer.", False)
    assert [row["prompt"] for row in history(ok, "developer")[:2]] == ["Newer.", "Mine."]
    assert ok("get", "cc/config/persona/developer")["config"] == {}


def test_create_clone_and_delete(ok, admin):
    ok("post", "personas", {"id": "scout", "name": "Scout", "current_prompt": "Look.", "skill_tags": ["web"]})
    ok("put", "personas/scout/cc-agents", {"agents": [{"agent_slug": "persona:tester"}]})
    assert [ok("post", "personas/scout/clone")["id"] for _ in range(2)] == ["scout-copy", "scout-copy-2"]
    assert ok("get", "personas/scout-copy/cc-agents") == ok("get", "personas/scout/cc-agents")
    ok("delete", "personas/scout")
    assert [row["id"] for row in ok("get", "personas?skill_tag=web")["results"]] == [
        "scout-copy",
        "scout-copy-2",
    ]
    assert admin.delete("/api/personas/developer").json()["code"] == "BUILTIN"
    assert admin.post("/api/personas/scout-copy/reset").json()["code"] == "NOT_BUILTIN"


def test_only_an_admin_writes(client_as, client):
    operator = client_as("operator")
    for method, path in [
        ("post", "personas"),
        ("patch", "personas/tester"),
        ("delete", "personas/tester"),
        *(("post", f"personas/tester/{verb}") for verb in ("clone", "reset", "prompt-revert")),
        *(("put", f"personas/tester/{part}") for part in ("skills", "cc-agents")),
        ("put", "cc/config/persona/tester"),
        ("put", "cc/config/account/1"),
    ]:
        assert getattr(operator, method)(f"/api/{path}", {}).status_code == 403, path
    assert operator.get("/admin/personas/persona/export_all/").status_code == 302
    assert client_as("viewer").get("/api/personas/tester/prompt-history").status_code == 200
    assert client.get("/api/cc/agents").status_code == 401


def test_lists_make_the_same_queries_at_500_personas(admin):
    def queries(path):
        with CaptureQueriesContext(connection) as captured:
            assert admin.get(path).status_code == 200
        return len(captured)

    paths = ["/api/personas?limit=1000", "/api/cc/agents", "/admin/personas/persona/"]
    before = [queries(path) for path in paths]
    fields = {"model": "haiku", "current_prompt": "Work.", "subagent_eligible": True}
    Persona.objects.bulk_create(Persona(id=f"p{number}", name="P", **fields) for number in range(491))
    assert [queries(path) for path in paths] == before
    assert len(admin.get(paths[0]).json()["results"]) == 500
