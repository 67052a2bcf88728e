import json
import random

import pytest

from node.accounts.config_files import submit_keys

QUEUE_SUBMIT = b"\x1b[120;5u\r"


def keys_with(folder, content):
    (folder / "keybindings.json").write_text(json.dumps(content))
    return submit_keys(folder)


@pytest.mark.parametrize(
    ("context", "bindings", "expected"),
    [
        ("Chat", {"ctrl+s": "chat:submit"}, b"\r"),
        ("Select", {"enter": None}, b"\r"),
        ("Chat", {"Return": "chat:newline", "Ctrl+Shift+Y": "chat:submit"}, b"\x1b[121;6u"),
        ("Chat", {"enter": None, "ctrl+k ctrl+j": "chat:submit"}, b"\x1b[107;5u\x1b[106;5u"),
        ("Chat", {"enter": None, "f5": "chat:submit", "ctrl+d": "chat:submit"}, QUEUE_SUBMIT),
        ("Chat", {"enter enter": "chat:stash"}, QUEUE_SUBMIT),
        ("Global", {"enter": "chat:newline", "ctrl+x": "chat:stash"}, b"\x1b[13;5u"),
    ],
)
def test_the_key_that_sends_follows_the_file(tmp_path, context, bindings, expected):
    assert keys_with(tmp_path, {"bindings": [{"context": context, "bindings": bindings}]}) == expected


def test_a_file_that_never_names_enter_leaves_enter_whatever_else_it_holds(tmp_path):
    generator = random.Random(7)
    names = ["", "+", "ctrl+", "ctrl++", " ", "é", "\ud800", "meta+k x", "hyper+a", "\x1b"]
    values = [None, 3, [], {}, "chat:submit", "Chat"]
    for _ in range(200):
        bindings = {name: generator.choice(values) for name in generator.sample(names, 3)}
        block = {"context": generator.choice(values), "bindings": generator.choice([bindings, *values])}
        assert keys_with(tmp_path, {"bindings": generator.choice([[block], block, values])}) == b"\r"
