"""What artifacts add to a full scan, how soon one appears, and the galleries' queries at 10,000 items."""

import contextlib
import json
import random
import shutil
import time
from collections.abc import Iterator
from statistics import median
from typing import Any

from claude_code.program.scripted_model import tool
from tests.support.commander import Commander
from tests.support.conversation_files import Chat
from tests.support.lab import Lab

from .. import corpus
from ..figures import Figure, take_turns

MEGABYTES = 100
ROUNDS = 3
# Of the tool calls in a public sample of transcripts, 26 in 578 wrote a document.
WRITES_SHARE = 0.045
WRITES_PER_CHAT = 6
APPEARS_WITHIN_S = 5
FEW, MANY = 10, 10_000


def run() -> list[Figure]:
    return [*_scan(), _delay(), *_queries()]


def _probe(lab: Lab, call: str) -> Any:
    with contextlib.closing(Commander(lab)) as commander:
        commander.token = commander.token or commander.new_token("robot", "admin")
        script = f"from benchmarks import artifact_probes; artifact_probes.{call}"
        done = commander.run("shell", "--verbosity", "0", "--command", script, timeout=1800)
        assert done.returncode == 0, done.stderr
    shutil.rmtree(commander.home)
    return json.loads(done.stdout)


def _add_documents(lab: Lab) -> int:
    calls = sum(path.read_bytes().count(b'"type":"tool_use"') for path in lab.config_dir.rglob("*.jsonl"))
    dice, chats = random.Random(1), int(calls * WRITES_SHARE) // WRITES_PER_CHAT
    for number in range(chats):
        chat = Chat(lab.config_dir, lab.project)
        for write in range(WRITES_PER_CHAT):
            content = dice.randbytes(3000).hex(" ", 3)
            path = str(lab.write(f"project/{number}-{write % 3}.md", content))
            noted = {"type": "create", "filePath": path, "content": content}
            chat.call("Write", "Created", noted=noted, file_path=path, content=content)
    return chats * WRITES_PER_CHAT


def _scan() -> Iterator[Figure]:
    with contextlib.closing(Lab()) as lab:
        corpus.make(lab.config_dir, megabytes=MEGABYTES)
        writes = _add_documents(lab)

        def times(with_artifacts: bool) -> dict[str, float]:
            result = _probe(lab, f"full_scan({str(lab.project)!r}, {with_artifacts})")
            assert result.pop("versions") == writes * with_artifacts
            return dict(result)

        ours, theirs = take_turns(lambda: times(True), lambda: times(False), rounds=ROUNDS)
    for clock in ("wall", "CPU"):
        yield Figure(
            what=f"full scan of {MEGABYTES} MB with {writes} written documents, {clock}",
            unit="s",
            value=median(sample[clock] for sample in ours),
            peer="without artifacts",
            peer_value=median(sample[clock] for sample in theirs),
            at_most=1.15,
        )


def _delay() -> Figure:
    with contextlib.closing(Lab()) as lab, contextlib.closing(Commander(lab)) as commander:
        lab.write(lab.config_dir / "settings.json", {"permissions": {"allow": ["Write"]}})
        agent, delays = commander.start().use_scripted_model().launch(), []
        api = commander.client(commander.token)
        for number in range(5):
            report = lab.project / f"report-{number}.html"
            lab.model.scripts["write"] = [[tool("Write", file_path=str(report), content="<h1>Report</h1>")]]
            agent.send("RUN:write")
            agent.wait(lambda name=report.name: api.results("/artifacts", q=name), "the report")
            delays.append(time.time() - report.stat().st_mtime)
            agent.settle()
    what = "slowest of 5 reports, from the agent's write to the list"
    return Figure(
        what=what, unit="s", value=max(delays), peer="budget", peer_value=APPEARS_WITHIN_S, at_most=1
    )


def _queries() -> Iterator[Figure]:
    with contextlib.closing(Lab()) as lab:
        counts = _probe(lab, f"query_counts({FEW}, {MANY})")
    for path, (few, many) in counts.items():
        what = f"{path} at {MANY:,} items"
        yield Figure(what=what, unit="queries", value=many, peer=f"at {FEW}", peer_value=few, at_most=1)
