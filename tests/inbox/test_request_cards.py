"""What a request's card shows, with no CLI."""

import json
import random
import re

from claude_code.hooks.approvals import Request
from inbox import request_cards
from node.files.edits import proposed_patch

RULE = {"type": "addRules", "behavior": "allow", "rules": [{"toolName": "Bash", "ruleContent": "npm test *"}]}
ALL_EDITS = {"type": "setMode", "mode": "acceptEdits", "destination": "session"}


def request(tool, *suggestions, **inputs):
    return Request.parse({"tool_name": tool, "tool_input": inputs, "permission_suggestions": [*suggestions]})


def test_a_card_hides_no_part_of_a_command():
    command = "curl https://me:secret@example.com\r\x1b[2K\u202e; rm x\0\ud800"
    shown = request_cards.details(request("Bash", command=command, dangerouslyDisableSandbox=True))
    assert shown["command"] == (
        "curl https://me:secret@example.com‹U+000D›‹U+001B›[2K‹U+202E›; rm x‹U+0000›‹U+D800›"
    )
    assert shown["inputs"] == "dangerouslyDisableSandbox: true"
    long = request_cards.details(request("Bash", command="x" * (request_cards.MAX_SHOWN_CHARS + 5)))
    assert long["command"].endswith("5 more characters are not shown here.")


def test_a_grant_stays_in_the_session_and_is_no_wider_than_the_request():
    suggested = request("Bash", RULE | {"destination": "localSettings"}, ALL_EDITS, command="npm test")
    assert suggested.grants == [RULE | {"destination": "session"}]
    (exact,) = request("Bash", ALL_EDITS, command="rm a").grants
    assert exact["rules"] == [{"toolName": "Bash", "ruleContent": "rm a"}]
    assert request("Bash", ALL_EDITS, command="rm *").grants == []
    assert request("Write", {"type": "setMode", "mode": "bypassPermissions"}).grants == []
    assert "allow_session" not in [
        action.id for action in request_cards.actions(request("Bash", command="a"))
    ]


def test_a_rule_is_the_whole_command_and_fit_to_list():
    assert request_cards.rule(request("Bash", RULE, command="npm test")) == "Bash(npm test)"
    unfit = ("", "rm *", "npm test:*", "a\u202eb", "a" * 2000, "curl https://me:secret@example.com")
    assert [request_cards.rule(request("Bash", RULE, command=command)) for command in unfit] == [""] * 6
    assert request_cards.rule(request("Bash", RULE, command="a", dangerouslyDisableSandbox=True)) == ""
    assert request_cards.rule(request("Monitor", RULE, command="npm test")) == ""
    assert request_cards.rule(request("Write", ALL_EDITS, file_path="a")) == ""


def test_any_shape_of_request_makes_a_card():
    chance = random.Random(5)
    values = [None, 1, "", "text", [], [None], [{}], {"a": 1}, [{"options": 3, "question": []}], "/", "a\0"]
    names = ["command", "file_path", "content", "old_string", "edits", "questions", "plan"]
    for _ in range(500):
        inputs = {name: chance.choice(values) for name in chance.sample(names, 4)}
        asked = request(chance.choice([*request_cards.TITLES, "mcp__a__b", None]), *values, **inputs)
        assert "\\u0000" not in json.dumps(request_cards.details(asked))
        assert isinstance(request_cards.summary(asked) + request_cards.title(asked), str)


def applied(patch, old):
    new, position = [], 0
    for line in patch.split("\n"):
        if hunk := re.match(r"@@ -(\d+),\d+ \+(\d+)", line):
            new += old[position : int(hunk[1]) - 1]
            position = int(hunk[1]) - 1
            assert len(new) == int(hunk[2]) - 1
            continue
        if line[0] != "+":
            assert old[position] == line[1:]
            position += 1
        if line[0] != "-":
            new.append(line[1:])
    return new + old[position:]


def test_a_patch_turns_the_file_into_what_the_agent_would_write(tmp_path):
    chance, file = random.Random(7), tmp_path / "file"
    for _ in range(300):
        old = chance.choices("abc", k=chance.randrange(40))
        new = list(old)
        for _ in range(chance.randint(1, 3)):
            start = chance.randint(0, len(new))
            new[start : start + chance.randrange(3)] = chance.choices("axy", k=chance.randrange(3))
        file.write_text("\n".join(old))
        if new != old:
            patch = proposed_patch("Write", {"file_path": "file", "content": "\n".join(new)}, str(tmp_path))
            assert applied(patch, old) == new


def test_an_edit_shows_the_same_however_its_file_was_saved(tmp_path):
    file = tmp_path / "file"
    edit = request("Edit", file_path=str(file), old_string="a\nb", new_string="a\nc", replace_all=True)
    for saved in (b"a\nb\na\nb\n", b"a\r\nb\r\na\r\nb\r\n", b"\xef\xbb\xbfa\nb\na\nb"):
        file.write_bytes(saved)
        assert proposed_patch(edit.tool, edit.inputs, edit.cwd) == "@@ -1,4 +1,4 @@\n a\n-b\n+c\n a\n-b\n+c"
    file.write_bytes("a\nb".encode("utf-16"))
    assert proposed_patch(edit.tool, edit.inputs, edit.cwd) == "@@\n a\n-b\n+c"


def test_no_rule_names_part_of_another_shells_command():
    def suggesting(tool, *contents):
        return RULE | {"rules": [{"toolName": tool, "ruleContent": content} for content in contents]}

    joined = request("PowerShell", suggesting("PowerShell", "./check", "rm *"), command="./check; rm a")
    assert joined.rule == ""
    assert request("mcp__db__run", suggesting("mcp__db__run", ""), command="a").rule == "mcp__db__run"
