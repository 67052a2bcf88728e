"""Turns that /rewind has undone."""

import json
import random

import pytest

from claude_code.program.scripted_model import text
from claude_code.transcript.branches import Branches
from claude_code.transcript.records import Chunk
from tests.support.conversation_files import Chat
from transcripts.reading import rewinds
from transcripts.reading.transcript import Transcript


def test_exactly_the_turns_off_the_last_prompts_path_are_rewound(db, tmp_path):
    dice = random.Random(11)
    for _ in range(30):
        chat, standing = Chat(tmp_path), []
        for turn in map(str, range(dice.randint(1, 12))):
            if dice.random() < 0.3:
                del standing[dice.randint(0, len(standing)) :]
            chat.user(turn, uuid=turn, parentUuid=f"{standing[-1]} end" if standing else None)
            standing.append(turn)
            # Each of two calls at once is the parent of its own result.
            for name, parent in (("first", turn), ("second", f"{turn} first")):
                chat.record("assistant", uuid=f"{turn} {name}", parentUuid=parent, message={"content": turn})
            result = [{"type": "tool_result", "content": turn}]
            chat.user(result, uuid=f"{turn} result", parentUuid=f"{turn} first")
            ending = dice.choice([{"parentUuid": f"{turn} result"}, {"logicalParentUuid": f"{turn} result"}])
            chat.record("system", uuid=f"{turn} end", **{"parentUuid": None, **ending})

            lines = rewinds.standing_lines(Transcript(chat.path, chat.sid))
            assert [message.text for line in lines for message in line.messages] == [
                name for name in standing for _ in range(4)
            ]


def test_a_missing_parent_or_an_early_clis_shell_command_undoes_nothing():
    records = [
        {"uuid": "caveat", "parentUuid": None, "isMeta": True},
        {"uuid": "first", "parentUuid": "caveat"},
        {"uuid": "shell", "parentUuid": "caveat"},
        {"uuid": "last", "parentUuid": "lost"},
    ]
    branches = Branches()
    lines = [json.dumps({"type": "user", "message": {"content": "hello"}, **record}) for record in records]
    branches.read(Chunk("\n".join(lines).encode()))

    assert branches.rewound() == []


@pytest.mark.parametrize(
    ("index", "is_noted", "is_rewound"), [(1, True, True), (1, False, False), (2, True, False)]
)
def test_a_rewind_to_the_start_is_seen_though_the_prompt_names_the_undone_turn(index, is_noted, is_rewound):
    prompt = {"type": "user", "message": {"content": "hello"}}
    records = [
        prompt | {"uuid": "first", "parentUuid": None, "turnPosition": {"promptIndex": 1}},
        prompt | {"uuid": "next", "parentUuid": "first", "turnPosition": {"promptIndex": index}},
        {"type": "last-prompt", "explicit": is_noted},
    ]
    branches = Branches()
    branches.read(Chunk("\n".join(map(json.dumps, records)).encode()))

    assert bool(branches.rewound()) == is_rewound


def test_a_real_rewind_is_marked_and_left_out_of_briefs_and_hand_offs(commander, lab):
    api = commander.api
    lab.model.scripts["sell"] = [[text("Sold the walrus")]]
    agent = commander.launch(task="Sell it RUN:sell")
    url = f"/claude-sessions/{agent.settle()['claude_session_id']}"
    terminal = agent.terminal()
    terminal.type("/rewind \r")
    agent.wait_for_screen("Rewind")
    agent.wait_for_screen("(current)")
    agent.press_until(terminal, "\x1b[A", lambda: "❯ (current)" not in agent.screen())
    agent.press_until(terminal, "\r", lambda: "Restore conversation" in agent.screen())
    agent.press_until(terminal, "\r", lambda: "Restore conversation" not in agent.screen())
    agent.press_until(terminal, "\x15", lambda: "RUN:sell" not in agent.screen())
    agent.ask("Feed it")
    agent.wait(lambda: len(api.results(f"{url}/messages")) == 4, "the second answer")

    assert [entry["is_rewound"] for entry in api.results(f"{url}/messages")] == [True, True, False, False]
    before, _, after = api.get(f"{url}/export").text.partition("The conversation goes on")
    assert ("Sold the walrus" in before.partition("*Rewound")[2], "Feed it" in after) == (True, True)
    asked = len(lab.model.requests)
    api.ok("POST", f"{url}/brief")
    receiver = api.ok("POST", f"{agent.path}/hand-off", {"persona_id": "tester"})
    (boot,) = api.results(f"/sessions/{receiver['id']}/prompts")
    for passed_on in (str(lab.model.requests[asked].prompts), boot["text"]):
        assert ("Feed it" in passed_on, "Sell it" in passed_on, "Sold" in passed_on) == (True, False, False)
