"""Rewrites the holder's table of libghostty-vt's types and functions. Run it after upgrading pyghostty.

    .venv/bin/python -m scripts.ghostty_declarations

Importing pyghostty parses 80 KB of C, which would be most of a holder's start. cffi can write the result
of that parse as a module, which is the same on every platform and needs no compiler.
"""

import contextlib
import importlib.metadata
import io
from pathlib import Path

from pyghostty import ffi

TARGET = Path(__file__).parents[1] / "node/holder/screen/declarations.py"
HEADING = '''\
"""libghostty-vt's C interface, from Ghostty's headers (MIT licence) as pyghostty {version} declares them.

Do not edit this. `python -m scripts.ghostty_declarations` writes it.
"""

'''


def render() -> str:
    code = io.StringIO()
    ffi.set_source(TARGET.stem, None)
    with contextlib.redirect_stdout(io.StringIO()):  # cffi reports its progress
        ffi.emit_python_code(code)
    return HEADING.format(version=importlib.metadata.version("pyghostty")) + code.getvalue()


if __name__ == "__main__":
    TARGET.write_text(render())
