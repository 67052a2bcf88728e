"""The command behind every hook: passes the CLI's event to Commander, and prints the answer.

    python -I -S hook.py EVENT [wait|hold]

Each launch gets its own copy, beside a hook.json, so an upgrade cannot change it under a running
agent. It may use the standard library only, and little of it: it starts once for every event.
"""

import json
import os
import signal
import socket
import sys
import time

PROTOCOL = 1
NOTICE_TIMEOUT_S = 5
RETRY_S = 0.25
OUTLAST_S = 4


def ask(address: str, request: bytes, timeout: float | None) -> dict[str, object]:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(timeout)
        connection.connect(address)
        connection.sendall(request)
        answer: dict[str, object] = json.loads(connection.makefile("rb").readline())
        return answer


def outlast(caller: int) -> None:
    """A stop signals the hook and the CLI alike. If the hook went first, one more request could go out."""

    def leave_last(*arguments: object) -> None:
        deadline = time.monotonic() + OUTLAST_S
        while os.getppid() == caller and time.monotonic() < deadline:
            time.sleep(0.02)
        os._exit(1)

    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, leave_last)


def main() -> int:
    holds = sys.argv[2:] == ["hold"]
    needs_decision = holds or sys.argv[2:] == ["wait"]
    caller = os.getppid()
    if holds:
        outlast(caller)
    with open(os.path.join(os.path.dirname(__file__), "hook.json"), "rb") as file:
        contact = json.load(file)
    request = {
        "protocol": PROTOCOL,
        "launch": contact["launch"],
        "token": contact["token"],
        "call": os.urandom(12).hex(),  # the same on a retry, so that the server can tell
        "at": time.time(),
        "event": sys.argv[1],
        "payload": json.load(sys.stdin.buffer),
    }
    line = json.dumps(request).encode() + b"\n"
    while True:
        try:
            answer = ask(contact["socket"], line, None if needs_decision else NOTICE_TIMEOUT_S)
        except (OSError, ValueError):
            if not needs_decision or os.getppid() != caller:
                return 0
            time.sleep(RETRY_S)
            continue
        if "error" in answer and holds:  # at the end of a turn, exit code 2 would ask for another
            answer = {"output": {"continue": False, "stopReason": answer["error"]}}
        if "error" in answer:
            print(answer["error"], file=sys.stderr)
            return 2 if needs_decision else 0  # 2 blocks
        if answer.get("output"):
            print(json.dumps(answer["output"]))
        return 0


if __name__ == "__main__":
    sys.exit(main())
