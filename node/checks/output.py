"""Turns what a check has printed into text that is safe to show."""

import os
import re
from typing import IO

from claude_code.transcript.masking import mask_all
from node.checks.data import MAX_OUTPUT_BYTES

LEFT_OUT = "[Earlier output is left out.]\n"
ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[ -/]*[0-~])")
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def end_of(log: IO[bytes]) -> str:
    """The end of a log that may still be written to."""
    start = max(os.fstat(log.fileno()).st_size - MAX_OUTPUT_BYTES, 0)
    text = os.pread(log.fileno(), MAX_OUTPUT_BYTES, start).decode(errors="replace")
    if start:  # the first line may begin within a secret, which would not be recognised
        text = LEFT_OUT + (text.partition("\n")[2] or text)
    # Of a line that was redrawn, as a progress bar is, only the last state stays.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in ESCAPES.sub("", text).split("\n")]
    return mask_all(CONTROLS.sub("", "\n".join(lines)))
