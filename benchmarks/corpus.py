"""A made-up Claude config folder of any size, with the totals that it holds.

Its mix follows real transcripts: tool results are about half of the bytes, a response takes several lines
whose output count may grow, most files are sub-agents', and forks repeat their parents.
"""

import itertools
import random
import string
import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec

from .figures import MB

MODELS = ("claude-opus-4-6", "claude-sonnet-4-6", "claude-sonnet-4-5-20250929", "claude-haiku-4-5-20251001")
PROJECTS = 25
DAYS = 90
LONGEST_LINE_SHARE = 0.03
NEEDLE = "zyzzyva_checksum"  # in one prompt of each hundred conversations

large_megabytes = 1000  # `--megabytes` changes it


@dataclass
class Corpus:
    root: Path
    size: int = 0
    tokens: Counter[str] = field(default_factory=Counter)  # by bucket
    needles: int = 0


def make(root: Path, *, megabytes: int, seed: int = 1) -> Corpus:
    writer = _Writer(root, seed)
    for number in itertools.count():
        if writer.corpus.size >= megabytes * MB:
            break
        writer.conversation(
            number, image_bytes=int(megabytes * MB * LONGEST_LINE_SHARE) if number == 3 else 0
        )
    return writer.corpus


class _Writer:
    def __init__(self, root: Path, seed: int) -> None:
        self.corpus = Corpus(root)
        self.random = random.Random(seed)
        self.prose = self.made_up_prose()
        self.common: dict[str, Any] = {}
        self.clock = datetime.now(UTC)

    def made_up_prose(self) -> str:
        """A few words are common and most are rare, as in any language."""
        letters = string.ascii_lowercase
        words = ["".join(self.random.choices(letters, k=self.random.randint(2, 10))) for _ in range(50_000)]
        chosen = self.random.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=1_500_000)
        gaps = self.random.choices([" ", "\n", "_", "/", '("', '") '], [70, 12, 6, 6, 3, 3], k=len(chosen))
        return "".join(itertools.chain.from_iterable(zip(chosen, gaps, strict=True)))

    def text(self, median: int, spread: float = 0.8) -> str:
        length = min(int(median * self.random.lognormvariate(0, spread)), 200_000)
        start = self.random.randrange(len(self.prose) - length)
        return self.prose[start : start + length]

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def record(self, kind: str, **fields: Any) -> dict[str, Any]:
        self.clock += timedelta(seconds=self.random.uniform(0.2, 8))
        stamp = self.clock.isoformat(timespec="milliseconds").replace("+00:00", "Z")
        ids = {"uuid": self.new_id(), "timestamp": stamp}
        return {"parentUuid": self.new_id(), **self.common, "type": kind, **fields, **ids}

    def save(self, path: Path, records: list[dict[str, Any]]) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.corpus.size += path.write_bytes(msgspec.json.Encoder().encode_lines(records))

    def conversation(self, number: int, image_bytes: int) -> None:
        name, cwd = self.new_id(), f"/home/dev/project-{number % PROJECTS}"
        folder = self.corpus.root / "projects" / cwd.replace("/", "-")
        self.clock = datetime.now(UTC) - timedelta(days=self.random.uniform(1, DAYS))
        self.common = {"isSidechain": False, "userType": "external", "cwd": cwd, "sessionId": name}
        self.common |= {"version": "2.1.114", "gitBranch": "main"}
        records = list(self.turns(int(self.random.lognormvariate(3.1, 1)) + 1))
        if number % 100 == 0:
            records.append(self.record("user", message={"role": "user", "content": f"Explain {NEEDLE}"}))
            self.corpus.needles += 1
        if image_bytes:
            source = {"type": "base64", "media_type": "image/png", "data": "iVBO" * (image_bytes // 4)}
            content = [{"type": "image", "source": source}]
            records.append(self.record("user", message={"role": "user", "content": content}))
        self.save(folder / f"{name}.jsonl", records)
        if number % 20 == 7:
            fork = self.new_id()
            copies = [{**record, "sessionId": fork, "requestSessionId": name} for record in records]
            self.save(folder / f"{fork}.jsonl", copies)
        for _ in range(self.random.choice((0, 0, 1, 2, 6))):
            agent = self.random.randbytes(8).hex()
            self.common |= {"isSidechain": True, "agentId": agent}
            turns = self.turns(self.random.randint(2, 24))
            self.save(folder / name / "subagents" / f"agent-{agent}.jsonl", list(turns))

    def turns(self, count: int) -> Iterator[dict[str, Any]]:
        model = self.random.choice(MODELS)
        for turn in range(count):
            if turn % 8 == 0:
                yield self.record("user", message={"role": "user", "content": self.text(200)})
            call = f"toolu_{self.random.randbytes(12).hex()}"
            yield from self.response(model, call)
            for _ in range(self.random.randint(2, 5)):
                hook = {"type": "hook_progress", "hookEvent": "PostToolUse", "command": self.text(250, 0.9)}
                yield self.record("progress", data=hook, toolUseID=call)
            output = self.text(1500, 1.4)
            result = {"type": "tool_result", "tool_use_id": call, "content": output}
            noted = {"stdout": output, "stderr": "", "interrupted": False}
            yield self.record("user", message={"role": "user", "content": [result]}, toolUseResult=noted)

    def response(self, model: str, call: str) -> Iterator[dict[str, Any]]:
        draw, serial = self.random.randint, self.random.randbytes(12).hex()
        fresh, output, cached, written = draw(1, 50), draw(20, 2000), draw(0, 180_000), draw(0, 9000)
        self.corpus.tokens.update(input=fresh, output=output, cache_read=cached, cache_write_5m=written)
        usage = {
            "input_tokens": fresh,
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": cached,
            "cache_creation": {"ephemeral_5m_input_tokens": written, "ephemeral_1h_input_tokens": 0},
            "service_tier": "standard",
        }
        blocks: list[dict[str, Any]] = [{"type": "text", "text": self.text(250)} for _ in range(draw(0, 2))]
        blocks.append({"type": "tool_use", "id": call, "name": "Bash", "input": {"command": self.text(200)}})
        opening = 1 if self.random.random() < 0.4 else output
        for block in blocks:
            message = {"model": model, "id": f"msg_{serial}", "type": "message", "role": "assistant"}
            so_far = {**usage, "output_tokens": output if block is blocks[-1] else opening}
            said = {**message, "content": [block], "stop_reason": None, "usage": so_far}
            yield self.record("assistant", message=said, requestId=f"req_{serial}")
