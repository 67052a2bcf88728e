"""Looks for words in every byte that Commander keeps, however it is packed."""

import base64
import contextlib
import io
import json
import tarfile

import psycopg
import zstandard


def in_files(folder, words):
    """The files that hold any of the words, each with the words that it holds."""
    found = {}
    for path in folder.rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            if path.is_file():
                found |= _in_content(str(path.relative_to(folder)), path.read_bytes(), words)
    return found


def in_postgresql(url, words):
    found = {}
    with psycopg.connect(url) as database:
        tables = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'commander'").fetchall()
        for (table,) in tables:
            rows = database.execute(f'SELECT row::text FROM commander."{table}" AS row').fetchall()
            found |= _in_content(table, repr(rows).encode(), words)
    return found


def kept_by(commander, words):
    found = in_files(commander.home, words)
    if url := commander.env.get("DATABASE_URL"):
        found |= in_postgresql(url, words)
    return found


def _in_content(name, content, words):
    if name.endswith(".zst"):
        with zstandard.ZstdDecompressor().stream_reader(content, read_across_frames=True) as stream:
            return _in_content(name.removesuffix(".zst"), stream.read(), words)
    if name.endswith(".tar"):
        found = {}
        with tarfile.open(fileobj=io.BytesIO(content)) as tar:
            for member in tar:
                found |= _in_content(f"{name}/{member.name}", tar.extractfile(member).read(), words)
        return found
    if name.endswith("ending.json"):
        content += base64.b64decode(json.loads(content)["snapshot"])
    searched = name.encode() + content.lower()
    # FTS5 leaves out the letters that a word shares with the one before it.
    held = [word for word in words if word[2:].encode() in searched]
    return {name: held} if held else {}
