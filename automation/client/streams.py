"""What `attach` takes out of the two byte streams between a real terminal and a session."""

import re

# The holder has answered these already. A second answer would be typed into the program.
_QUERY = re.compile(
    rb"\x1b\[(?:[>=]?\d*c|\??\d+n|>\d*q|\??\d+\$p|\?u|\?\d+m|(?:1[13-9]|2[01])(?:;\d+)?t)"
    rb"|\x1b\][^\x07\x1b]{0,200};\?(?:\x07|\x1b\\)"
    rb"|\x1b(?:P[+$]q|_G)[^\x1b]{0,200}\x1b\\"
)
_UNFINISHED = re.compile(rb"\x1b(?:\[[\d;?>=$]{0,32}|[\]P_][^\x07\x1b]{0,204}\x1b?)?\Z")
_LONGEST = 210

# Whatever a program may have switched on: screens, mouse, focus, paste, keyboards, margins and styles.
RESTORE = (
    b"\x18\x1b[?2026l\x1b[?1047l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?1006l\x1b[?2004l\x1b[?2031l"
    b"\x1b[<9u\x1b[>4;0m\x1b[?1l\x1b>\x1b[r\x1b[?7h\x1b]8;;\x1b\\\x1b(B\x1b[0m\x1b[?25h\x1b[999;1H\r\n"
)


class QueryFilter:
    def __init__(self) -> None:
        self._held = b""

    def feed(self, data: bytes) -> bytes:
        """A sequence that is cut off waits for its rest."""
        data = self._held + data
        unfinished = _UNFINISHED.search(data, max(len(data) - _LONGEST, 0))
        cut = unfinished.start() if unfinished else len(data)
        self._held = data[cut:]
        return _QUERY.sub(b"", data[:cut])


def detach_pattern(letter: str) -> re.Pattern[bytes]:
    """Ctrl and the letter, as a plain terminal sends it, and as the kitty and xterm keyboards do."""
    plain, code = bytes([ord(letter.upper()) & 0x1F]), ord(letter)
    return re.compile(re.escape(plain) + rb"|\x1b\[%d;5u|\x1b\[27;5;%d~" % (code, code))
