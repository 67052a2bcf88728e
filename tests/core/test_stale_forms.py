"""Two people edit the same thing, in admin and through the API."""

import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from core import accounts, roles
from core.models import AuditEvent, Project, Setting
from mcp.models import McpServer
from personas import registry
from personas.options import INSTANCE_CONFIG
from tests.personas.conftest import ok, pinned_cli
from tests.personas.test_admin import Form, load

__all__ = ["load", "ok", "pinned_cli"]

TESTER = "/admin/personas/persona/tester/change/"


def clashes(response):
    """Each clash on the page, by its label: the saved value and the typed one."""
    assert response.status_code == 409
    found = {}
    for label, table in re.findall(r'panel clash">.*?<h2>(.*?)</h2>(.*?)</table>', response.text, re.S):
        sides = [re.findall(rf'<td class="{side}">(.*?)</td>', table) for side in ("old", "new")]
        found[label] = tuple(re.sub("<.*?>", "", "\n".join(lines)) for lines in sides)
    return found


def save_again(admin, response, *, keep_saved=False):
    values = Form(response.text).values
    if keep_saved:
        values |= {name: "stored" for name in values if name.startswith("_clash:")}
    return admin.post(response.request["PATH_INFO"], values, format="multipart")


def test_two_admins_who_change_different_fields_both_keep_their_changes(load):
    first, second = load(TESTER), load(TESTER)
    assert first(current_prompt="The first's.", **{"config_layer-0-effort": "high"}).status_code == 302
    typed = {"model": "opus", "disallowed_tools": "WebFetch", "config_layer-0-co_authored_by": "False"}
    assert second(**typed).status_code == 302

    saved = registry.values_of(registry.get("tester"))
    assert (saved["current_prompt"], saved["model"]) == ("The first's.", "opus")
    assert saved["disallowed_tools"] == ["WebFetch"]
    assert saved["cc_config"] == {"effort": "high", "co_authored_by": False}


@pytest.mark.parametrize(("keep_saved", "model"), [(False, "opus"), (True, "haiku")])
def test_a_clash_shows_both_values_and_the_next_save_has_every_other_edit(admin, ok, load, keep_saved, model):
    submit = load(TESTER)
    ok("patch", "personas/tester", {"model": "haiku", "current_prompt": "Theirs."})

    refused = submit(model="opus", role="Mine")
    assert clashes(refused) == {"Model": ("haiku", "opus")}
    assert registry.get("tester").role != "Mine"
    assert "--model opus" in submit(model="opus", _preview=1).text

    ok("patch", "personas/tester", {"description": "Later still."})
    assert save_again(admin, refused, keep_saved=keep_saved).status_code == 302
    saved = registry.get("tester")
    assert (saved.model, saved.role) == (model, "Mine")
    assert (saved.current_prompt, saved.description) == ("Theirs.", "Later still.")


def test_the_rows_of_a_tab_are_merged_one_by_one(admin, ok, load):
    def bind(*bindings):
        ok("put", "mcp/bindings/tester", {"bindings": list(bindings)})

    def bound():
        rows = ok("get", "mcp/bindings/tester")["bindings"]
        return {row["server_slug"]: (row["tool_allow"], row["enabled"]) for row in rows}

    for slug in "abcd":
        McpServer.objects.create(slug=slug, command="run")
    bind({"server_slug": "a"}, {"server_slug": "b"}, {"server_slug": "c"})
    submit = load(TESTER)
    bind({"server_slug": "a", "tool_allow": ["read"]}, {"server_slug": "c"}, {"server_slug": "d"})

    assert submit(**{"mcp_bindings-0-enabled": "", "mcp_bindings-2-DELETE": "on"}).status_code == 302
    assert bound() == {"a": (["read"], False), "d": (None, True)}

    refused = submit(**{"mcp_bindings-0-tool_allow": '["write"]', "mcp_bindings-1-enabled": ""})
    assert [saved for saved, _ in clashes(refused).values()] == ["[&quot;read&quot;]", "(removed)"]
    assert save_again(admin, refused, keep_saved=True).status_code == 302
    assert bound() == {"a": (["read"], False), "d": (None, True)}


def test_a_stale_user_form_neither_reactivates_nor_promotes(load):
    user = User.objects.create(username="leaver")
    roles.set_role(actor="test", user=user, role="admin")
    page = f"/admin/auth/user/{user.pk}/change/"
    first, second = load(page), load(page)
    assert first(is_active="", role="viewer").status_code == 302
    assert second(email="leaver@example.com").status_code == 302
    user.refresh_from_db()
    assert (user.is_active, user.is_superuser, user.email) == (False, False, "leaver@example.com")


def test_a_stale_server_form_does_not_trust_it_again(ok, load):
    server = McpServer.objects.create(slug="files", command="run", trust="trusted")
    submit = load(f"/admin/mcp/mcpserver/{server.pk}/change/")
    McpServer.objects.update(trust="untrusted", enabled=False)
    assert submit(name="Files").status_code == 302
    server.refresh_from_db()
    assert (server.name, server.trust, server.enabled) == ("Files", "untrusted", False)


def test_a_stale_vault_form_erases_nothing(ok, load):
    entry = ok("post", "vault", {"name": "db", "secret": "s", "tags": ["a, b"]})
    submit = load(f"/admin/vault/vaultentry/{entry['id']}/change/")
    ok("patch", f"vault/{entry['id']}", {"notes": "Two\nlines"})
    assert submit(username="shop").status_code == 302
    saved = ok("get", f"vault/{entry['id']}")
    assert (saved["username"], saved["notes"], saved["tags"]) == ("shop", "Two\nlines", ["a, b"])


def test_the_defaults_page_merges_too(load):
    path = "/admin/personas/accountconfig/"
    submit = load(path)
    assert submit(effort="low").status_code == 302
    assert submit(co_authored_by="False").status_code == 302
    assert INSTANCE_CONFIG.get() == {"effort": "low", "co_authored_by": False}
    assert clashes(submit(effort="max")) == {"Effort": ("low", "max")}


def test_a_save_or_a_revert_that_arrives_twice_is_one(ok, load, admin):
    submit = load(TESTER)
    row = {
        "agent_slug": "persona:developer",
        "enabled": "on",
        "importance": 2,
        "sort_order": 0,
        "overrides": "",
    }
    typed = {f"fleet_bindings-0-{name}": value for name, value in row.items()}
    typed |= {"fleet_bindings-TOTAL_FORMS": 1, "current_prompt": "Once."}
    assert [submit(**typed).status_code for _ in range(2)] == [302, 302]
    assert (registry.get("tester").prompt_version, len(ok("get", "personas/tester/cc-agents")["agents"])) == (
        2,
        1,
    )

    history = "/admin/personas/persona/tester/history/"
    revert = load(history)
    ok("patch", "personas/tester", {"role": "No reason to refuse a revert"})
    revert(version=1)
    revert(version=1)
    assert registry.get("tester").prompt_version == 3
    assert "Nothing was reverted" not in admin.get(history).text
    ok("patch", "personas/tester", {"current_prompt": "Newer."})
    revert(version=1)
    assert "someone has saved v4" in admin.get(history).text


def test_a_draft_is_drawn_over_the_stored_values_and_not_saved(ok, load):
    submit = load(TESTER)
    ok("patch", "personas/tester", {"model": "haiku"})
    shown = Form(submit(role="Drafted", _restore=1).text).values
    assert (shown["role"], shown["model"]) == ("Drafted", "haiku")
    assert registry.get("tester").role != "Drafted"


def test_saving_an_untouched_setting_does_not_pin_its_default(load):
    assert load("/admin/core/setting/cc_5Fconfig_5Fenabled/change/")().status_code == 302
    assert Setting.objects.get(key="cc_config_enabled").value is None


@pytest.fixture
def editable(ok, tmp_path):
    """A path and a text field for each kind of row that the console edits."""
    project = Project.objects.create(name="project", path=str(tmp_path))
    session = ok("post", f"projects/{project.pk}/sessions", {})
    queue = f"sessions/{session['id']}/prompts"
    return {
        f"projects/{project.pk}": "name",
        f"accounts/{accounts.default().pk}": "name",
        f"sessions/{session['id']}": "title",
        f"{queue}/{ok('post', queue, {'text': 'Queued'})['id']}": "text",
        f"prompts/{ok('post', 'prompts', {'title': 'T', 'body': 'B'})['id']}": "body",
        f"vault/{ok('post', 'vault', {'name': 'db', 'secret': 's'})['id']}": "notes",
    }


def test_a_patch_that_says_what_it_loaded_does_not_overwrite_a_newer_value(admin, ok, editable):
    for path, field in editable.items():
        loaded = {field: ok("patch", path, {field: "Loaded"})[field]}
        ok("patch", path, {field: "Theirs", "loaded": loaded})
        ok("patch", path, {field: "Theirs", "loaded": loaded})

        refused = admin.patch(f"/api/{path}", {field: "Mine", "loaded": loaded})
        assert (refused.status_code, refused.data["code"]) == (409, "EDIT_CLASH"), path
        assert refused.data["stored"] == {field: "Theirs"}
        assert ok("patch", path, {field: "Mine", "loaded": refused.data["stored"]})[field] == "Mine"
        for bad in ([], {"nope": 1}):
            assert admin.patch(f"/api/{path}", {field: "Other", "loaded": bad}).status_code == 400


def test_a_login_form_that_another_tab_has_outdated_leads_on(seeded):
    client = Client(enforce_csrf_checks=True)
    assert client.get("/login/status").json()["username"] == ""
    client.force_login(User.objects.create(username="ada"), "django.contrib.auth.backends.ModelBackend")
    stale = {"csrfmiddlewaretoken": "a" * 64, "username": "ada", "next": "/vault"}
    assert client.post("/login", stale).url == "/vault"
    assert client.post("/login", stale | {"next": "https://example.com/"}).url == "/"
    assert client.post("/login", stale | {"username": "other"}).url == "/login?next=/vault"


def test_the_audit_log_is_searched_by_action_and_details(admin):
    AuditEvent.objects.create(actor="ada", action="vault.reveal", target="db", details={"purpose": "psql"})
    for words in ("reveal", "psql"):
        assert admin.get(f"/admin/core/auditevent/?q={words}").context["cl"].result_count == 1
