"""Copies this process's own node code to a host, through the command that reaches that host."""

import base64
import importlib.metadata
import json
import re
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from common import processes
from node.wire import catalogue, install_script
from node.wire.data import HostUnreachable, InstallFailed

TIMEOUT_S = 600
MAX_SAID = 1000
# What the node's code imports. deploy/agent.Containerfile has the same.
LIBRARIES = (
    *("h2", "httpx", "mcp", "msgspec", "opentelemetry-proto", "platformdirs", "psutil", "ptyprocess"),
    *("pyghostty", "pyyaml", "watchfiles", "zstandard"),
)
VERDICT = re.compile(rf"^{install_script.MARK} (done|failed) (.*)$", re.MULTILINE)
FULL_PATH = re.compile(r"'?/.{1,1000}")  # it becomes an argument here, so it must never pass for an option
# All of it comes on standard input, since ssh parses its arguments again and `podman exec` does not.
SHELL_SCRIPT = """\
{{
PATH=$PATH:$HOME/.local/bin:/usr/local/bin:/opt/homebrew/bin
for python in python3 python3.14 python3.13 python3.12 python3.11 ""; do
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
done
if [ -z "$python" ]; then
  printf '\\n{mark} failed It has no Python 3.11 or later. Install one, as python3.\\n'
  exit
fi
exec "$python" -I - "$1" <<'END_OF_SCRIPT'
{script}
main({packed!r})
END_OF_SCRIPT
}}
"""


def install(entrance: Sequence[str], env: Mapping[str, str], *, key: str) -> str:
    """Returns the word that runs the installed `commander` after `entrance`, such as `ssh build`."""
    script = SHELL_SCRIPT.format(
        mark=install_script.MARK, script=Path(install_script.__file__).read_text(), packed=_order(key)
    )
    try:
        outcome = processes.run(
            [*entrance, "sh", "-s", "'quoted'"], env=env, cwd="/", stdin=script.encode(), timeout_s=TIMEOUT_S
        )
    except OSError as error:
        raise HostUnreachable(f"The host's command could not be started: {error}.") from error
    verdict = VERDICT.search(outcome.output.decode(errors="replace"))
    if outcome.cut_short:
        raise InstallFailed(f"Installing did not finish in {TIMEOUT_S} seconds.")
    if verdict is None:
        said = " ".join(outcome.tail.split())[-MAX_SAID:] or "nothing"
        raise HostUnreachable(f"The host's command ended before anything was installed. It printed: {said}")
    if verdict[1] == "failed":
        raise InstallFailed(verdict[2][:MAX_SAID])
    if not (FULL_PATH.fullmatch(verdict[2]) and verdict[2].isprintable()):
        raise InstallFailed("The host named no full path for its program.")
    return verdict[2]


def _order(key: str) -> str:
    order = {
        "key": key,
        "version": catalogue.code_version(),
        "libraries": {name: importlib.metadata.version(name) for name in LIBRARIES},
        "files": {
            str(path.relative_to(catalogue.CODE_ROOT)): path.read_bytes().decode()
            for path in catalogue.code_files()
        },
    }
    return base64.b64encode(zlib.compress(json.dumps(order).encode())).decode()
