"""The console's emulator, run headless, as the judge of what a viewer sees."""

import base64
import json
import subprocess
from pathlib import Path

SCRIPT = Path(__file__).with_suffix(".cjs")


def play(streams, cols, rows):
    """Each stream is a list of writes to a fresh terminal. Returns its state after each of them."""
    encoded = [[base64.b64encode(data).decode() for data in writes] for writes in streams]
    order = json.dumps({"cols": cols, "rows": rows, "streams": encoded})
    result = subprocess.run(["node", SCRIPT], input=order, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(result.stdout)
