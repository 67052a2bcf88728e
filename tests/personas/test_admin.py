import random
from html.parser import HTMLParser

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from core import accounts, diff
from core.models import AuditEvent
from personas import layers, registry
from personas.models import Persona

LIST = "/admin/personas/persona/"


class Form(HTMLParser):
    """What a browser would submit from a page."""

    def __init__(self, html):
        super().__init__()
        self.values, self.open = {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        is_unticked = found.get("type") in ("checkbox", "radio") and "checked" not in found
        if tag == "input" and "name" in found and not is_unticked:
            self.values[found["name"]] = found.get("value", "on" if found.get("type") == "checkbox" else "")
        elif tag in ("select", "textarea"):
            self.open = found.get("name")
        elif tag == "option" and self.open and ("selected" in found or self.open not in self.values):
            self.values[self.open] = found["value"]

    def handle_data(self, data):
        if self.open and self.lasttag == "textarea":
            self.values[self.open] = data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.open = None


@pytest.fixture
def load(admin):
    def open_form(path):
        response = admin.get(path)
        assert response.status_code == 200
        values = Form(response.text).values
        return lambda **typed: admin.post(path, values | typed, format="multipart")

    return open_form


def test_saving_an_untouched_form_changes_nothing(ok, load):
    ok(
        "patch",
        "personas/developer",
        {"current_prompt": "\nTwo\nlines\n", "tools": [], "default_sandbox": False},
    )
    ok("put", "cc/config/persona/developer", {"config": {"co_authored_by": False, "allowed_tools": []}})
    ok(
        "put",
        "personas/developer/cc-agents",
        {"agents": [{"agent_slug": "tester", "overrides": {"maxTurns": 3}}]},
    )
    ok("patch", "personas/tester", {"enabled": False})
    for persona_id in ("developer", "writer"):
        before = ok("get", f"personas/{persona_id}")
        assert load(f"{LIST}{persona_id}/change/")().status_code == 302
        assert ok("get", f"personas/{persona_id}") == before


def test_one_save_writes_the_persona_and_its_tabs_and_a_preview_writes_nothing(load, skills_dir):
    skills_dir.put("notes.md", "Take notes.")
    submit = load(f"{LIST}add/")
    typed = {"id": "my_scout", "name": "Scout", "current_prompt": "Look.", "tools": "Read, Grep"}
    typed |= {"config_layer-0-effort": "high", "skill_bindings-TOTAL_FORMS": 1}
    row = {"skill_pack_slug": "notes", "load_mode": "preload", "importance": 2, "sort_order": 0}
    typed |= {f"skill_bindings-0-{name}": value for name, value in row.items()}
    events = AuditEvent.objects.count()

    shown = submit(**typed, _preview=1).text
    assert all(words in shown for words in ("--effort high", "--tools Read,Grep", "preloaded"))
    assert (
        "not a known /command"
        in submit(**typed, **{"config_layer-0-startup_commands": "/x"}, _preview=1).text.lower()
    )
    assert (Persona.objects.count(), AuditEvent.objects.count()) == (9, events)

    assert submit(**typed).status_code == 302
    values = registry.values_of(registry.get("my_scout"))
    assert (values["skill_packs"], values["cc_config"]) == ([row], {"effort": "high"})
    removal = load(f"{LIST}my_5Fscout/change/")(
        **{"skill_bindings-0-DELETE": "on", "config_layer-0-effort": ""}
    )
    values = registry.values_of(registry.get("my_scout"))
    assert (removal.status_code, values["skill_packs"], values["cc_config"]) == (302, [], {})
    assert load(f"{LIST}my_5Fscout/delete/")().status_code == 302
    assert Persona.objects.count() == 9


def test_a_governed_personas_fields_are_shown_in_words(admin):
    Persona.objects.filter(pk="tester").update(
        source="governed", tools=None, disallowed_tools=[], skill_tags=["qa"]
    )
    page = admin.get(f"{LIST}tester/change/").text
    for label, value in (("Only these tools", "Every tool"), ("Never these tools", "None"), ("Tags", "qa")):
        assert f"<dt>{label}</dt><dd>{value}</dd>" in page


def test_a_governed_persona_offers_only_its_narrowings(load):
    Persona.objects.filter(pk="tester").update(source="governed")
    assert load(f"{LIST}tester/change/")(enabled="", name="Mine", current_prompt="Mine").status_code == 302
    tester = registry.get("tester")
    assert (tester.enabled, tester.name, tester.prompt_version) == (False, "Tester", 1)


def test_clone_and_reset(ok, load, admin):
    ok("patch", "personas/tester", {"model": "opus"})
    assert "is taken" in load(f"{LIST}tester/clone/")(new_id="developer").text
    load(f"{LIST}tester/clone/")()
    load(f"{LIST}tester/reset/")()
    assert [registry.get(pk).model for pk in ("tester", "tester-copy")] == ["claude-sonnet-5", "opus"]
    assert admin.post(f"{LIST}tester/delete/").status_code == 403


def test_an_exported_zip_imports_after_a_preview(ok, admin):
    exported = admin.get(f"{LIST}export_all/").content
    assert admin.get(f"{LIST}tester/export/").text.startswith("---\ncommander_persona: 1\nid: tester\n")
    ok("patch", "personas/tester", {"model": "opus"})

    def upload(name, content):
        return admin.post(f"{LIST}import/", {"files": SimpleUploadedFile(name, content)}, format="multipart")

    preview = upload("personas.zip", exported).text
    assert "1 persona would change" in preview
    assert registry.get("tester").model == "opus"
    assert admin.post(f"{LIST}import/", Form(preview).values, format="multipart").status_code == 302
    assert registry.get("tester").model == "claude-sonnet-5"
    assert "notes.md has no frontmatter" in upload("notes.md", b"Prose.").text


def test_the_lower_layers_have_a_form(load):
    path, account = "/admin/personas/accountconfig/", accounts.default()
    submit = load(path)
    assert submit(effort="low", additional_dirs="/a\r\n\r\n/b").status_code == 302
    load(f"{path}?account={account.pk}")(co_authored_by="False")
    assert layers.below_session(account, None) == {
        "instance": {"effort": "low", "additional_dirs": ["/a", "/b"]},
        "account": {"co_authored_by": False},
        "persona": {},
    }


def test_every_page_in_the_sidebar_opens(admin, skills_dir):
    skills_dir.put("torn.zip", "not a zip")
    groups = admin.get("/admin/").context["sidebar_navigation"]
    assert groups[1]["items"][0]["link"] == LIST
    pages = {item["title"]: admin.get(item["link"]) for group in groups[1:] for item in group["items"]}
    assert {page.status_code for page in pages.values()} == {200}
    assert "torn.zip is not a zip" in pages["Skill packs"].text


def test_a_pack_can_be_disabled(ok, load, skills_dir):
    skills_dir.put("notes.md", "Take notes.")
    assert len(ok("get", "skill-packs")["results"]) == 1
    assert load("/admin/personas/skillpack/notes/change/")(enabled="").status_code == 302
    assert ok("get", "skill-packs")["results"] == []


def test_each_side_of_a_comparison_is_its_whole_text():
    chance = random.Random(11)
    for _ in range(200):
        old, new = ("".join(chance.choices(["a ", "bc", "\n", ".", " ", "é"], k=30)) for _ in range(2))
        rows = diff.side_by_side(old, new).rows
        for text, lines in ((old, [row.old for row in rows]), (new, [row.new for row in rows])):
            assert "\n".join("".join(piece for piece, _ in line.pieces) for line in lines if line) == text


def test_saving_the_form_leaves_untouched_tags_whole(ok, load, seeded):
    ok("patch", "personas/developer", {"skill_tags": ["web, api"]})
    assert load(f"{LIST}developer/change/")(role="Other").status_code == 302
    assert registry.get("developer").skill_tags == ["web, api"]


def test_an_empty_list_offers_only_what_can_be_done(admin, seeded, skills_dir):
    packs = admin.get("/admin/personas/skillpack/").text
    assert "No skill packs yet" in packs
    assert "Add skill pack" not in packs
    searched = admin.get(f"{LIST}?q=nobody").text
    assert "No personas match" in searched
    assert "Show all" in searched
