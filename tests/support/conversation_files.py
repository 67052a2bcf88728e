"""Writes conversations as the CLI does, record by record."""

import base64
import json
import os
import re
import time
import uuid
from datetime import UTC, datetime, timedelta

# One blue pixel.
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)


def image(content=PIXEL, media_type="image/png"):
    data = base64.b64encode(content).decode()
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


class Chat:
    """Each method appends at once, and returns the chat."""

    def __init__(self, config_dir, cwd="/srv/shop", *, day="2026-03-01", sid=None):
        self.sid = sid or str(uuid.uuid4())
        self.config_dir, self.cwd = config_dir, str(cwd)
        self.clock = datetime.fromisoformat(day).replace(hour=9, tzinfo=UTC)
        self.path = config_dir / "projects" / re.sub("[^A-Za-z0-9]", "-", self.cwd) / f"{self.sid}.jsonl"
        self.folder = self.path.with_suffix("")
        self.url = f"/api/claude-sessions/{self.sid}"
        self.common = {"sessionId": self.sid, "cwd": self.cwd, "gitBranch": "main"}
        self.last_call = None

    def raw(self, data):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def record(self, kind, **fields):
        self.clock += timedelta(seconds=1)
        record = {"type": kind, "timestamp": self.clock.isoformat(), **self.common, **fields}
        return self.raw(json.dumps(record).encode() + b"\n")

    def user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, content):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else [content]
        usage = {"input_tokens": 10, "output_tokens": 5}
        message = {"id": f"msg_{uuid.uuid4().hex}", "model": "claude-sonnet-5", "usage": usage}
        return self.record("assistant", message={**message, "role": "assistant", "content": blocks})

    def call(self, tool, output, *, noted=None, is_error=False, **inputs):
        self.last_call = f"toolu_{uuid.uuid4().hex}"
        self.assistant({"type": "tool_use", "id": self.last_call, "name": tool, "input": inputs})
        result = {
            "type": "tool_result",
            "tool_use_id": self.last_call,
            "content": output,
            "is_error": is_error,
        }
        return self.user([result], toolUseResult=noted or {})

    def sub_agent(self, description, report="Done."):
        """Records the call, and returns the sub-agent's own chat."""
        agent = Chat(self.config_dir, self.cwd, sid=self.sid)
        agent.agent_id, agent.clock = f"a{uuid.uuid4().hex[:16]}", self.clock
        agent.path = self.folder / "subagents" / f"agent-{agent.agent_id}.jsonl"
        agent.common |= {"isSidechain": True, "agentId": agent.agent_id}
        self.call("Agent", report, noted={"agentId": agent.agent_id}, description=description)
        notes = {"agentType": "Explore", "description": description, "toolUseId": self.last_call}
        self.side_file(f"subagents/agent-{agent.agent_id}.meta.json", json.dumps(notes))
        return agent.user(description)

    def side_file(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def files(self):
        paths = [self.path, *self.folder.rglob("*")]
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def aged(self, days=1):
        for path in self.files():
            os.utime(path, (time.time() - days * 86_400,) * 2)
        return self

    def vanish(self):
        """As the CLI's own clean-up does it."""
        for path in self.files():
            path.unlink()
