"""The font that the console bundles for the CLI's symbols."""

import struct
import unicodedata
import zlib

from claude_code.program.scripted_model import text, tool
from tests.support.lab import CHECKOUT

FONT = CHECKOUT / "console/src/terminal/cli-symbols.woff"
# Spinners, modes, lists and meters, which one run does not all show.
ALSO_DRAWN = "⎿⏵⏸⏺●○◯◐◉◆◇◼◻✻✽✶✳✢∴※❯✔✓✘✗⚠→←↑↓↳↯⇧⌘⌥⏎⎇⧉⛁⛀⛶⛝☐☒⠋─│╭▐▛█░"


def character_map():
    """The characters of a WOFF file's first `cmap` subtable, which is of format 4."""
    font = FONT.read_bytes()
    offset, length, whole_length = struct.unpack_from(">III", font, font.index(b"cmap") + 4)
    table = font[offset : offset + length]
    table = zlib.decompress(table) if length < whole_length else table
    (start,) = struct.unpack_from(">I", table, 8)
    kind, _, _, array_bytes = struct.unpack_from(">4H", table, start)
    assert kind == 4
    lasts = struct.unpack_from(f">{array_bytes // 2}H", table, start + 14)
    firsts = struct.unpack_from(f">{array_bytes // 2}H", table, start + 16 + array_bytes)
    return {chr(code) for first, last in zip(firsts, lasts, strict=True) for code in range(first, last + 1)}


def test_the_font_has_every_symbol_that_the_cli_draws(commander, lab):
    write = tool("Write", file_path=str(lab.project / "new.txt"), content="new\n")
    table = text("> A quote\n\n| a | b |\n|---|---|\n| 1 | 2 |")
    lab.model.scripts["draw"] = [[table, write], [tool("Bash", command="sh -c 'touch asks'")]]
    agent = commander.launch(permission_mode="acceptEdits")
    agent.ask("Hello")
    drawn = set(agent.screen())
    commander.api.ok("POST", f"{agent.path}/prompts", {"text": "/context", "kind": "command"})
    agent.wait_for_screen("Free space")
    drawn |= set(agent.screen())
    agent.stop()
    agent.launch(permission_mode="acceptEdits", task="RUN:draw")
    agent.wait_until(activity="waiting")
    drawn |= set(agent.screen())

    # JetBrains Mono has Latin-1, and the system has the emoji.
    symbols = {mark for mark in drawn if ord(mark) > 0xFF and unicodedata.east_asian_width(mark) != "W"}
    assert {"⎿", "⏵"} <= symbols
    assert symbols | set(ALSO_DRAWN) <= character_map()
    assert "SIL Open Font License" in FONT.with_suffix(".LICENSE").read_text()
