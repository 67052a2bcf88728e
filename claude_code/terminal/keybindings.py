"""Works out which keys send a message, given the user's keybindings.json."""

from typing import Any, NamedTuple

from claude_code.config_folder.config import section

FILE = "keybindings.json"
CONTEXTS = ("Global", "Chat")  # those that are active in the input box
SUBMIT = "chat:submit"
# The CLI's defaults that send a message when it is idle, in the order in which they are preferred.
DEFAULTS = {"enter": SUBMIT, "ctrl+x enter": "chat:queueSubmit", "ctrl+enter": "chat:sendNow"}
RESERVED = ("ctrl+c", "ctrl+d", "ctrl+m")  # the CLI does not let these be rebound

# The numbers of the kitty keyboard protocol, which the CLI reads whether or not it has asked for it.
MODIFIERS = {
    "shift": 1,
    **dict.fromkeys(["alt", "opt", "option", "meta"], 2),
    **dict.fromkeys(["ctrl", "control"], 4),
    **dict.fromkeys(["cmd", "command", "super", "win"], 8),
}
NAMED_KEYS = {"enter": 13, "return": 13, "tab": 9, "space": 32, "backspace": 127}


class Key(NamedTuple):
    code: int
    modifiers: int

    def encode(self) -> bytes:
        if not self.modifiers:
            return chr(self.code).encode()
        return f"\x1b[{self.code};{self.modifiers + 1}u".encode()


Chord = tuple[Key, ...]


def submit_keys(keybindings: dict[str, Any]) -> bytes | None:
    """What to type to send the input box's text, or None if the user has left no key that can be typed."""
    own = _own_bindings(keybindings)
    defaults = {chord: action for name, action in DEFAULTS.items() if (chord := _chord(name))}
    bindings = defaults | own
    for action in DEFAULTS.values():
        for chord, bound in bindings.items():
            if bound == action and not any(_collide(chord, other) for other in own):
                return b"".join(key.encode() for key in chord)
    return None


def _own_bindings(keybindings: dict[str, Any]) -> dict[Chord, object]:
    blocks = keybindings.get("bindings")
    reserved = [_chord(name) for name in RESERVED]
    bindings: dict[Chord, object] = {}
    for block in blocks if isinstance(blocks, list) else []:
        if isinstance(block, dict) and block.get("context") in CONTEXTS:
            for name, action in section(block, "bindings").items():
                if (chord := _chord(name)) and chord not in reserved:
                    bindings[chord] = action
    return bindings


def _chord(name: str) -> Chord | None:
    """Reads a name such as `ctrl+x enter`. None if it has a key that Commander cannot type."""
    keys = []
    for stroke in name.lower().split():
        *modifiers, key = stroke.split("+")
        code = ord(key) if len(key) == 1 and key.isprintable() else NAMED_KEYS.get(key)
        if code is None or not MODIFIERS.keys() >= set(modifiers):
            return None
        keys.append(Key(code, sum({MODIFIERS[modifier] for modifier in modifiers})))
    return tuple(keys) or None


def _collide(chord: Chord, other: Chord) -> bool:
    """Whether one is the beginning of the other, so that the CLI may act on the wrong one."""
    return len(chord) != len(other) and chord[: len(other)] == other[: len(chord)]
