import pytest

from claude_code.transcript.records import ANY_RECORD
from core import accounts
from tests.support.billing import Folder
from transcripts.scanning import readers


class Recorder(readers.Extractor):
    """Keeps each record's `n`."""

    def __init__(self, name, priority, journal):
        self.name, self.priority, self.journal = name, priority, journal
        self.kept = {}

    def parse(self, source, chunk, memo):
        numbers = [record["n"] for _, record in chunk.records(ANY_RECORD)]
        memo["seen"] = memo.get("seen", 0) + len(numbers)
        return numbers

    def store(self, batch):
        if any("poison" in found.rows for found in batch):
            raise ValueError("cannot store this")
        for found in batch:
            self.journal.append(self.name)
            self.kept.setdefault(found.source.path, []).extend(found.rows)

    def reset(self, source):
        self.kept.pop(source.path, None)

    def of(self, path):
        return self.kept.get(str(path), [])


@pytest.fixture
def folder(seeded, tmp_path):
    return Folder(tmp_path / "default", accounts.default())


@pytest.fixture
def recorder(monkeypatch):
    """Makes extractors, in place of the real ones."""
    for registry in ("extractors", "file_steps", "sweeps"):
        monkeypatch.setattr(readers, registry, {})
    journal = []

    def make(name="recorder", priority=readers.FIRST):
        readers.register(Recorder(name, priority, journal))
        return readers.extractors[name]

    return make
