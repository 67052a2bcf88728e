import random
import tracemalloc

import pytest
from markdown_it import MarkdownIt

from core import options
from tests.support.conversation_files import PIXEL, image
from transcripts.reading import entries


def test_history_sums_up_each_conversation_that_has_messages(new_chat, scan, get):
    chat = new_chat("/srv/shop").record("mode").user("Be careful", isMeta=True)
    chat.user("Fix  the\nbuild").assistant("Done")
    new_chat().raw(b"")
    scan()
    (row,) = get("/api/claude-sessions")["results"]
    assert (row["title"], row["message_count"], row["model"]) == ("Fix the build", 2, "claude-sonnet-5")
    assert (row["cwd"], row["git_branch"], row["place"]) == ("/srv/shop", "main", "live")

    chat.record("custom-title", customTitle="My name").record("ai-title", aiTitle="A guess").user("More")
    scan()
    later = get(chat.url)
    assert (later["title"], later["message_count"]) == ("My name", 3)
    assert later["started_at"] == row["started_at"] < row["last_at"] < later["last_at"]
    assert get("/api/transcripts/folders")["results"] == [{"path": "/srv/shop", "conversations": 1}]


def test_a_long_paste_reads_as_it_was_written(new_chat, scan, get):
    new_chat().user('\n\n<pasted_content id="ab12">\nFix the\nbuild\n</pasted_content id="ab12">\n')
    scan()
    assert get("/api/claude-sessions")["results"][0]["title"] == "Fix the build"


def test_each_kind_of_record_becomes_an_entry_before_any_scan(chat, get):
    chat.user([{"type": "text", "text": "<system-reminder>x</system-reminder>"}, {"text": "Hello"}])
    chat.assistant({"type": "thinking", "thinking": "Hmm"}).assistant("**Hi**")
    chat.call("Read", "no such file", is_error=True, file_path="/srv/shop/src/app.py")
    chat.user("<command-name>/model</command-name><command-args>opus</command-args>")
    chat.user("<bash-input>ls < in</bash-input>").user("<bash-stdout>a.txt</bash-stdout>")
    chat.record("system", subtype="compact_boundary")
    chat.record("attachment", attachment={"type": "queued_command", "prompt": "And this"})

    found = get(f"{chat.url}/messages")["results"]
    assert [(entry["kind"], entry["text"]) for entry in found] == [
        ("user", "Hello"),
        ("thinking", "Hmm"),
        ("assistant", "**Hi**"),
        ("tool_call", "src/app.py"),
        ("tool_result", ""),
        ("command", "/model opus"),
        ("command", "! ls < in"),
        ("notice", "a.txt"),
        ("notice", "Conversation compacted"),
        ("user", "And this"),
    ]
    assert (found[4]["is_error"], found[4]["tool_id"]) == (True, found[3]["tool_id"])


def test_a_call_without_a_telling_input_still_says_what_it_does(chat, get):
    todos = [{"content": "Plan", "status": "completed"}, {"content": "Build", "status": "in_progress"}]
    chat.call("TodoWrite", "", todos=todos).call("TodoWrite", "", todos=[7])
    chat.call("AskUserQuestion", "", questions=[{"header": "Size", "question": "How big?"}])
    chat.call("TaskUpdate", "", taskId="6", status="completed").call("mcp__sums__add", "", a=1, b=2)
    chat.call("TaskCreate", "", description="At length", subject="Merge").call("TaskList", "")

    found = get(f"{chat.url}/messages")["results"]
    assert [entry["text"] for entry in found if entry["kind"] == "tool_call"] == [
        "1 of 2 done, now: Build",
        "7",
        "How big?",
        "taskId: 6, status: completed",
        "a: 1, b: 2",
        "Merge",
        "",
    ]


def test_a_background_tasks_report_reads_without_its_markup(chat, get):
    fields = "<task-id>b7</task-id>\n<summary>Agent finished</summary>\n<result>1 < 2</result>"
    chat.user(f"<task-notification>\n{fields}\n</task-notification>")
    (entry,) = get(f"{chat.url}/messages")["results"]
    assert (entry["kind"], entry["text"]) == ("notice", "Agent finished\n\n1 < 2")


def test_a_sub_agent_with_no_notes_is_named_by_how_it_began(chat, scan, get):
    for task in ("Count\nthe fish", "x" * 100):
        chat.sub_agent(task).path.with_suffix(".meta.json").unlink()
    scan()
    names = {agent["name"] for agent in get(f"{chat.url}/agents")["results"]}
    assert names == {"Count the fish", "x" * 60 + "…"}


@pytest.mark.parametrize("is_archived", [False, True])
def test_reading_on_from_each_cursor_gives_every_message_once(new_chat, scan, get, monkeypatch, is_archived):
    monkeypatch.setattr(entries, "PAGE_ENTRIES", 4)
    whole, chat = new_chat(), new_chat()
    for number in range(30):
        whole.user(f"é{number}")
    dice, rest, cursor, seen = random.Random(1), whole.path.read_bytes(), "0-0", []
    while rest:
        size = dice.randint(1, 1500)
        chat.raw(rest[:size])
        rest = rest[size:]
        if is_archived:
            scan()
            chat.path.rename(chat.path.with_suffix(".aside"))
        while (page := get(f"{chat.url}/messages", after=cursor))["results"]:
            cursor, seen = page["cursor"], seen + page["results"]
        if is_archived:
            chat.path.with_suffix(".aside").rename(chat.path)
    assert [entry["text"] for entry in seen] == [f"é{number}" for number in range(30)]


def test_windows_line_ends_are_read_and_old_mac_ones_are_reported(new_chat, get):
    lines = new_chat().user("one").user("two").path.read_bytes()
    windows = get(new_chat().raw(b"\xef\xbb\xbf" + lines.replace(b"\n", b"\r\n")).url + "/messages")
    mac = get(new_chat().raw(lines.replace(b"\n", b"\r")).url + "/messages")

    assert [(len(page["results"]), page["is_torn"]) for page in (windows, mac)] == [(2, False), (0, True)]


def test_a_cursor_in_a_replaced_transcript_is_refused(chat, get, admin):
    cursor = get(f"{chat.user('one').url}/messages")["cursor"]
    chat.path.unlink()
    chat.user("another").user("and more")

    assert admin.get(f"{chat.url}/messages", {"after": cursor}).json()["code"] == "REPLACED"


def test_an_edit_opens_as_a_diff(chat, get):
    hunk = {"oldStart": 7, "oldLines": 1, "newStart": 7, "newLines": 1, "lines": ["-a", "+b"]}
    chat.call("Edit", "ok", noted={"structuredPatch": [hunk]}, old_string="a", new_string="b")
    chat.call("Edit", "ok", noted={"structuredPatch": [3]}, old_string="same\na", new_string="same\nb")
    chat.call("Write", "ok", content="new\nfile")

    ids = [entry["id"] for entry in get(f"{chat.url}/messages")["results"]]
    details = [get(f"{chat.url}/messages/{ids[call]}", result=ids[call + 1]) for call in (0, 2, 4)]
    assert [detail["patch"] for detail in details] == [
        "@@ -7,1 +7,1 @@\n-a\n+b",
        "@@\n same\n-a\n+b",
        "@@ -0,0 +1,2 @@\n+new\n+file",
    ]


def test_a_side_file_is_read_only_from_the_conversations_own_folder(chat, get, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    chat.call("Bash", "preview", noted={"persistedOutputPath": str(tmp_path / "private.txt")})

    result = get(f"{chat.url}/messages")["results"][1]
    assert get(f"{chat.url}/messages/{result['id']}")["text"] == "preview"


def test_only_raster_images_are_served(chat, get, admin):
    chat.user([image(b"<svg/>", "image/svg+xml"), image()])

    assert get(f"{chat.url}/messages")["results"][0]["images"] == 1
    served = admin.get(f"{chat.url}/messages/0-0/images/0", HTTP_ACCEPT="image/png")
    assert (served.content, served["Content-Type"]) == (PIXEL, "image/png")
    for missing in ("0-0/images/1", "0-1", "5-0", "99999-0"):
        assert admin.get(f"{chat.url}/messages/{missing}").status_code == 404


def test_the_prompts_route_keeps_to_its_limits(chat, get):
    chat.user("u" * 30_000).assistant("a" * 3000).call("Bash", "out", command="ls")
    answer = get(f"{chat.url}/prompts")
    sizes = [(message["role"], len(message["text"])) for message in answer["messages"]]
    assert (sizes, answer["truncated"]) == ([("user", 20_000), ("assistant", 2000)], False)

    for number in range(499):
        chat.user(str(number))
    answer = get(f"{chat.url}/prompts")
    assert (len(answer["messages"]), answer["messages"][-1]["text"], answer["truncated"]) == (
        500,
        "498",
        True,
    )


def test_an_export_keeps_prompts_and_output_as_text(chat, scan, exported):
    chat.user("<b>Fix</b> it").assistant("**Fixed**").call("Bash", "```\n<b>out</b>", command="echo <b>")
    chat.assistant("Use <b>this</b>").assistant("```\nleft open").assistant("*Fine* with `<b>`")
    chat.sub_agent("Look around").assistant("Nothing here")
    scan()

    page = MarkdownIt().render(exported(chat))
    assert "<b>" not in page
    assert "<em>Fine</em>" in page
    for part in ("<strong>Fixed</strong>", "&lt;b&gt;out", "<h1>Sub-agent: Look around</h1>", "Nothing here"):
        assert part in page


def test_a_large_transcript_is_read_in_bounded_memory(chat, get):
    options.change(actor="test", key="artifact_scan_max_line_bytes", value=1 << 20)
    for _ in range(40):
        chat.call("Read", "x" * 500_000)
    chat.user("y" * 12_000_000).user("the end")

    tracemalloc.start()
    page = get(f"{chat.url}/messages")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (page["results"][-1]["text"], page["unreadable_lines"]) == ("the end", 1)
    assert peak < 10_000_000


def test_viewers_read_nothing_and_only_admins_purge(chat, client_as):
    chat.user("hello").aged()
    viewer, operator = client_as("viewer"), client_as("operator")
    own = ("", "/messages", "/messages/0-0", "/messages/0-0/images/0", "/prompts", "/export", "/agents")
    lists = (
        "/api/search?q=a",
        "/api/claude-sessions",
        "/api/transcripts/archive",
        "/api/transcripts/folders",
    )
    for url in (*lists, *(chat.url + route for route in own)):
        assert viewer.get(url).status_code == 403, url
    for verb in ("trash", "restore"):
        assert viewer.post(f"{chat.url}/{verb}").status_code == 403
        assert operator.post(f"{chat.url}/{verb}").status_code == 200
    assert operator.delete(chat.url).status_code == 403


def test_a_conversation_that_no_scan_has_seen_has_a_summary(chat, get):
    chat.user("Hello")

    assert get(chat.url)["claude_session_id"] == chat.sid
