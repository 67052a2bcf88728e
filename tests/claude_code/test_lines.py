import io
import json
import os
import random
import zlib

import pytest

from claude_code.transcript import lines
from claude_code.transcript.lines import GrowingFile, OpenFile
from claude_code.transcript.records import ANY_RECORD, Chunk

LIMIT = 200
JUNK = [b"", b"\r", b"not json", b"\xff\xfe", b"[]", b'{"n": {}']


def random_lines(chance):
    """The lines of a file, and the offset and number of each record that fits the limit."""
    written, expected, offset = [], [], 0
    for number in range(120):
        text = chance.choice([b"x", b"\xff", "é\u2028".encode(), b"}"]) * chance.randrange(70)
        line = b'{"n":%d,"text":"%s"}\n' % (number, text)
        if chance.random() < 0.2:
            line = chance.choice(JUNK) + b"\n"
        elif len(line) <= LIMIT:
            expected.append((offset, number))
        elif len(line) == LIMIT + 1:
            continue  # it fits until its line break comes
        written.append(line)
        offset += len(line)
    return written, expected


def numbers(chunks):
    return [(offset, record["n"]) for chunk in chunks for offset, record in chunk.records(ANY_RECORD)]


@pytest.mark.parametrize("seed", range(25))
def test_chunks_cover_a_file_with_no_gap_wherever_they_are_cut(seed):
    chance = random.Random(seed)
    written, expected = random_lines(chance)
    content = b"".join(written)
    torn = b'{"n":' + b"1" * chance.choice([1, 2 * LIMIT])
    stream = io.BytesIO(content + torn)

    *chunks, last = lines.read_chunks(stream, max_line_bytes=LIMIT, chunk_bytes=chance.randrange(1, 500))

    assert [chunk.offset for chunk in (*chunks, last)] == [0, *(chunk.end for chunk in chunks)]
    assert (last.end, last.data, last.problems) == (len(content), b"", {"torn_line": 1})
    assert sum(chunk.problems["long_line"] for chunk in chunks) == sum(len(line) > LIMIT for line in written)
    assert numbers(chunks) == expected


@pytest.mark.parametrize("seed", range(25))
def test_each_record_comes_once_however_the_file_grows_and_the_reader_restarts(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(lines, "CHUNK_BYTES", chance.randrange(1, 500))
    written, expected = random_lines(chance)
    content, path, seen = io.BytesIO(b"".join(written)), tmp_path / "lines", []
    file = GrowingFile(path, max_line_bytes=LIMIT)
    with path.open("ab", buffering=0) as writer:
        while writer.write(content.read(chance.randrange(1, 300))):
            if chance.random() < 0.2:
                file = GrowingFile(path, file.offset, chance.choice(["", file.fingerprint]), LIMIT)
            seen += numbers(file.new_chunks())
    assert (seen, file.rewrites) == (expected, 0)


@pytest.mark.parametrize("way", ["shorter", "same size", "new start", "new end", "swapped"])
def test_a_rewritten_file_is_read_from_its_start(tmp_path, way):
    path, padding = tmp_path / "lines", [0] * 300

    def write(target, *values):
        target.write_text("".join(json.dumps({"n": value}) + "\n" for value in values))

    write(path, 1, *padding, 2, *padding, 3)
    os.utime(path, (1000, 1000))
    file = GrowingFile(path)
    list(file.new_chunks())
    values = {
        "shorter": [1],
        "same size": [1, *padding, 9, *padding, 3],
        "new start": [9, *padding, 2, *padding, 3, 4],
        "new end": [1, *padding, 2, *padding, 9, 4],
        "swapped": [1, *padding, 9, *padding, 3, 4],
    }[way]
    write(tmp_path / "new" if way == "swapped" else path, *values)
    if way == "swapped":
        (tmp_path / "new").replace(path)

    assert ([number for _, number in numbers(file.new_chunks())], file.rewrites) == (values, 1)


def test_a_renamed_file_goes_on_and_an_unreadable_one_raises(tmp_path):
    file = GrowingFile(tmp_path / "old")
    file.path.write_bytes(b'{"n":1}\n')
    list(file.new_chunks())
    with file.path.rename(tmp_path / "new").open("ab") as writer:
        writer.write(b'{"n":2}\n')
    with pytest.raises(FileNotFoundError):
        list(file.new_chunks())
    file.path.mkdir()
    with pytest.raises(IsADirectoryError):
        list(file.new_chunks())
    file.path = tmp_path / "new"
    assert numbers(file.new_chunks()) == [(8, 2)]


def test_a_fingerprint_keeps_the_form_that_stored_cursors_have(tmp_path):
    content, path = random.Random(1).randbytes(5000), tmp_path / "lines"
    path.write_bytes(content)
    with path.open("rb") as stream:
        for offset, head, tail in [
            (10, content[:10], content[:10]),
            (3000, content[:1024], content[1976:3000]),
        ]:
            stored = f"{path.stat().st_ino}:{zlib.crc32(head):x}:{zlib.crc32(tail):x}"
            assert OpenFile(stream).continues(offset, stored)


@pytest.mark.parametrize(
    "line", [b'{"a":1}', b"", b" ", b'{"a":1}{"a":2}', b'{"a":\n1}', b'{"a":1}\r', b'{"a":"\xff"}', b"[]"]
)
def test_reading_all_records_at_once_finds_the_same_records_and_problems(line):
    one_by_one, at_once = (Chunk(b'{"first":1}\n' + line + b'\n{"last":1}') for _ in range(2))
    assert at_once.all_records(ANY_RECORD) == [record for _, record in one_by_one.records(ANY_RECORD)]
    assert at_once.problems == one_by_one.problems
