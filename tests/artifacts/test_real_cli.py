import json

from claude_code.program.scripted_model import text, tool
from tests.support.folders import paths_under
from tests.support.pictures import data_url, images_in, noisy_picture, picture, sideways_photo
from tests.support.waiting import wait_for


def test_what_an_agent_makes_outlives_its_files_and_a_screenshot_reaches_the_model(make_commander, lab):
    commander = make_commander(home=lab.root / "a home, spaced").start().use_scripted_model()
    api, report, chart = commander.api, lab.project / "report.html", lab.project / "chart.png"
    (lab.root / "source.png").write_bytes(picture())
    lab.write("project/plot.sh", f"cp {lab.root}/source.png chart.png")
    lab.write("project/README.md", "Not the agent's work")
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Bash", "Write", "Edit"]}})
    lab.model.scripts["report"] = [
        [tool("Write", file_path=str(report), content="<h1>Draft</h1>\n")],
        [tool("Edit", file_path=str(report), old_string="Draft", new_string="Final")],
        [tool("Bash", command="sh plot.sh; cat README.md")],
        [text("The chart is in `chart.png`.")],
    ]
    lab.model.scripts["tag"] = [[tool("StructuredOutput", description="A flag", tags=["Flag"])]]
    agent = commander.launch(task="RUN:report")

    def listed():
        return {row["name"]: row for row in api.results("/artifacts", scope="session", session=agent.id)}

    agent.wait(lambda: "report.html" in listed(), "the report")
    agent.wait(lambda: "chart.png" in listed(), "the chart")
    assert listed().keys() == {"report.html", "chart.png"}
    agent.settle()

    body = {"data_url": data_url(sideways_photo((4000, 3000)), "image/jpeg"), "session": agent.id}
    photo = api.ok("POST", "/screenshots", {**body, "note": "RUN:tag"})
    plain = api.ok("POST", "/screenshots", {"data_url": data_url(noisy_picture())})
    api.ok(
        "POST", f"{agent.path}/screenshots", {"screenshot_ids": [photo["id"], plain["id"]], "text": "Look"}
    )
    agent.settle()
    sent = next(request for request in lab.model.turns() if "Look" in "".join(request.prompts))
    shapes = sorted(round(image.width / image.height, 2) for image in images_in(sent))
    assert shapes == [0.75, 1.5]

    def tagged(screenshot):
        row = api.ok("GET", f"/screenshots/{screenshot['id']}")
        return row["tag_status"] in ("done", "failed") and row

    done = wait_for(lambda: tagged(photo), "the tagger", 60)
    assert (done["ai_description"], done["ai_tags"], done["tag_error"]) == ("A flag", ["flag"], "")
    asked = next(request for request in lab.model.requests if "RUN:tag" in json.dumps(request.body))
    assert [offered["name"] for offered in asked.body["tools"]] == ["StructuredOutput"]
    assert "haiku" in asked.body["model"]
    assert [image.size for image in images_in(asked)] == [(1176, 1568)]
    assert done["tag_cost_usd"] > 0
    assert wait_for(lambda: tagged(plain), "the tagger", 60)["tag_status"] == "failed"

    sid = agent.stop()["claude_session_id"]
    report.unlink()
    chart.unlink()
    api.ok("DELETE", f"/claude-sessions/{sid}", params={"force": True})
    assert paths_under(lab.config_dir, f"{sid}.jsonl") == []
    path = f"/artifacts/{listed()['report.html']['id']}"
    assert api.get(f"{path}/raw").text == "<h1>Final</h1>\n"
    first, _ = api.ok("GET", path)["versions"]
    assert api.get(f"{path}/raw", params={"version": first["id"]}).text == "<h1>Draft</h1>\n"
    assert api.get(f"/artifacts/{listed()['chart.png']['id']}/raw").content == picture()
    assert "Traceback" not in commander.output()


def test_each_of_many_quick_edits_is_a_version_of_its_own(commander, lab):
    lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Write", "Edit"]}})
    # The CLI records the earlier text of a short file, and leaves out that of a long one.
    tails = {"short.md": "", "long.md": "".join(f"\n\tline {number}" for number in range(2000))}
    edits = [
        {"old_string": "Drop me", "new_string": ""},
        {"old_string": '"said"', "new_string": '"told" $&\n\tindented'},
        {"old_string": "x", "new_string": "y", "replace_all": True},
    ]
    texts = [
        "Drop me\n\t“said” x\nx",
        "\t“said” x\nx",
        "\t“told” $&\n\tindented x\nx",
        "\t“told” $&\n\tindented y\ny",
    ]
    lab.model.scripts["edits"] = []
    for name, tail in tails.items():
        path = str(lab.project / name)
        lab.model.scripts["edits"] += [[tool("Write", file_path=path, content=texts[0] + tail)]]
        lab.model.scripts["edits"] += [[tool("Edit", file_path=path, **edit)] for edit in edits]
    api = commander.api
    api.ok("PATCH", "/settings/artifact_kinds", {"value": ["image"]})  # nothing is read until all is written
    agent = commander.launch(task="RUN:edits")
    agent.wait(lambda: len(lab.model.turns()) > 8, "the edits")
    agent.settle()
    api.ok("PATCH", "/settings/artifact_kinds", {"value": None})
    api.ok("POST", "/artifacts/sync", {"full": True})

    rows = {row["name"]: f"/artifacts/{row['id']}" for row in api.results("/artifacts")}
    for name, tail in tails.items():
        versions = api.ok("GET", rows[name])["versions"]
        stored = [api.get(f"{rows[name]}/raw", params={"version": one["id"]}).content for one in versions]
        assert stored == [(text + tail).encode() for text in texts]
        assert stored[-1] == (lab.project / name).read_bytes()
        assert [version["read_at"] for version in versions] == [None] * 4
