"""The CLI's own files are its internals, so they are read tolerantly."""

import json
import random
import uuid

import pytest

from claude_code.config_folder.status import read_status
from claude_code.transcript.transcript_tail import TranscriptTail

STATUS = {"status": "busy", "sessionId": str(uuid.UUID(int=1)), "updatedAt": 5000}


@pytest.mark.parametrize(
    "content",
    ["", "[]", '{"status":', *(json.dumps(STATUS | {name: [{}]}) for name in STATUS), json.dumps(STATUS)],
)
def test_a_broken_or_stale_status_file_is_no_status(tmp_path, content):
    (tmp_path / "sessions").mkdir()
    (tmp_path / "sessions/7.json").write_text(content)
    assert read_status(tmp_path, 7, since=6) is None

    (tmp_path / "sessions/7.json").write_text(json.dumps(STATUS))
    assert read_status(tmp_path, 7, since=4).activity == "working"


def test_a_transcript_cut_at_any_bytes_reads_like_the_whole(tmp_path):
    def human(text):
        message = {"content": text}
        return {
            "type": "user",
            "origin": {"kind": "human"},
            "timestamp": "2026-01-01T00:00:00Z",
            "message": message,
        }

    records = [
        human("één"),
        {"type": "assistant", "message": {"model": "claude-a"}},
        {"type": "user", "message": {"content": [{"type": "tool_result"}]}},
        {"type": "assistant", "message": {"model": "claude-b"}},
        {"type": "assistant", "isSidechain": True, "message": {"model": "claude-sub"}},
        {"type": "assistant", "message": {"model": "<synthetic>"}},
        ["message"],
        human([{"type": "text", "text": "二"}]),
    ]
    data = (
        b'{"message": \xff\n'
        + "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in records).encode()
    )
    generator = random.Random(4)
    for round_number in range(100):
        tail = TranscriptTail(tmp_path / f"{round_number}.jsonl")
        reads = []
        for cut in [*sorted(generator.sample(range(len(data)), 4)), len(data)]:
            tail.path.write_bytes(data[:cut])
            reads.append(tail.read())

        assert [message.text for news in reads for message in news.messages] == ["één", "二"]
        assert [news.model for news in reads if news.model][-1] == "claude-b"
