import io
import zipfile

from claude_code.definitions import skills
from personas import catalogues, recipe


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def bind(ok, mode, *slugs):
    packs = [{"skill_pack_slug": slug, "load_mode": mode} for slug in slugs]
    return ok("put", "personas/developer/skills", {"skill_packs": packs})["skill_packs"]


def test_folders_zips_and_files_are_discovered_and_the_first_of_a_name_wins(
    ok, skills_dir, tmp_path, monkeypatch
):
    skills_dir.put(
        "Code Review/SKILL.md", "\ufeff---\r\nname: review\r\ndescription: Use when: asked\r\n---\r\nBody"
    )
    skills_dir.put("notes.md", "\n# Take notes\nOften.")
    skills_dir.put("old/README.md", "Legacy.")
    skills_dir.put(
        "pdf.zip", zipped({"pdf/SKILL.md": "---\ndescription: >\n  Read\n  PDFs\n---\nx", "__MACOSX/._a": ""})
    )
    skills_dir.put(".git/config", "")
    skills_dir.put("second/notes.md", "Loses.")
    later = (skills_dir.path / "second").rename(tmp_path / "second")
    monkeypatch.setenv("SKILLS_DIR", f"{skills_dir.path}:{tmp_path}/absent:{later}")
    assert [
        (row["slug"], row["source_type"], row["description"]) for row in ok("get", "skill-packs")["results"]
    ] == [
        ("code-review", "dir", "Use when: asked"),
        ("notes", "md", "Take notes"),
        ("old", "dir", "Legacy."),
        ("pdf", "zip", "Read PDFs"),
    ]


def test_a_bad_pack_is_refused_by_name_and_the_others_load(ok, skills_dir, receipt):
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    bad = {
        "climber.zip": (zipped({"SKILL.md": "x", "../../evil": "x"}), "climbs out"),
        "windows.zip": (zipped({"SKILL.md": "x", "..\\evil": "x"}), "climbs out"),
        "rooted.zip": (zipped({"SKILL.md": "x", "/tmp/evil": "x"}), "climbs out"),
        "linked.zip": (zipped({"SKILL.md": "x", link: "/etc"}), "has a link"),
        "bomb.zip": (zipped({"SKILL.md": "x", "zeros": bytes(skills.MAX_BYTES)}), "25 MB"),
        "clash.zip": (zipped({"SKILL.md": "x", "a": "x", "a/b": "x"}), "both a file and a folder"),
        "torn.zip": (zipped({"SKILL.md": "x"})[:40], "not a zip"),
        "bare.zip": (zipped({"other.txt": "x"}), "no SKILL.md"),
        "wide.md": ("Body".encode("utf-16"), "UTF-8"),
        "empty.md": ("", "no instructions"),
    }
    for name, (content, _) in bad.items():
        skills_dir.put(name, content)
    skills_dir.put("good.md", "Fine.")
    slugs = [name.partition(".")[0] for name in bad]
    listing = ok("get", "skill-packs")
    assert [row["slug"] for row in listing["results"]] == ["good"]

    bind(ok, "on_demand", *slugs, "good")
    launched = receipt(persona_id="developer")
    assert [row["slug"] for row in launched["skills"]] == ["good"]
    for refusals in (listing["refused"], launched["dropped"]):
        told = {item["key"]: item["reason"] for item in refusals}
        for slug, (name, (_, cause)) in zip(slugs, bad.items(), strict=True):
            assert told[slug].startswith(name)
            assert cause in told[slug]


def test_binding_replaces_the_set_or_changes_nothing(ok, admin, skills_dir):
    for name in "ab":
        skills_dir.put(f"{name}.md", name)
    bind(ok, "preload", "a", "b")
    bound = bind(ok, "sometimes", "b")
    assert bound == [{"skill_pack_slug": "b", "load_mode": "on_demand", "importance": 0, "sort_order": 0}]
    for slugs in (["a", "typo"], ["a", "a"]):
        body = {"skill_packs": [{"skill_pack_slug": slug} for slug in slugs]}
        assert admin.put("/api/personas/developer/skills", body).status_code == 400
    assert ok("get", "personas/developer/skills")["skill_packs"] == bound


def test_a_pack_that_is_gone_or_too_long_to_preload_is_reported(ok, skills_dir, receipt):
    gone = skills_dir.put("gone.md", "Here today.")
    skills_dir.put("long.md", "x" * recipe.MAX_PRELOADED_BYTES)
    bind(ok, "preload", "gone", "long")
    gone.unlink()
    assert [row["is_missing"] for row in ok("get", "skill-packs")["results"]] == [True, False]
    first, second = receipt(persona_id="developer")["dropped"]
    assert "no longer at" in first["reason"]
    assert str(recipe.MAX_PRELOADED_BYTES) in second["reason"]


def test_packs_named_in_any_script_load_and_stay_distinct(ok, skills_dir, receipt):
    names = ["日本語", "Стиль", "代码 review", "测试 review", "👩‍🔬", "設計\u3000書", "cafe\u0301s"]
    for name in names:
        skills_dir.put(f"{name}.md", "Body.")
    slugs = {row["name"]: row["slug"] for row in ok("get", "skill-packs")["results"]}
    assert sorted(slugs) == sorted(names)
    assert slugs["cafe\u0301s"] == "cafes"
    assert all(catalogues.slug_of(slug) == slug for slug in slugs.values())  # as a manifest requires
    bind(ok, "on_demand", *slugs.values())
    assert len(receipt(persona_id="developer")["skills"]) == len(names)
