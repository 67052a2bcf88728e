"""Of a transcript that grows, only what is new is read."""

import pytest

from tests.support.reads import counted_reads
from transcripts.models import ArchivedFile
from transcripts.storage import places

LITTLE = 1_000_000  # the database's own reads count too


@pytest.fixture
def chat(chat):
    chat.user("the first walrus")
    for _ in range(20):
        chat.record("progress", data="x" * 1_000_000)
    return chat


def archived(chat):
    with places.decompressed(places.in_archive(chat.path)) as copy:
        return copy.read()


def test_a_scan_and_the_archive_read_only_the_new_lines(chat, scan, search):
    scan()
    chat.assistant("narwhal")
    with counted_reads() as reads:
        scan()
    assert reads.bytes < LITTLE
    assert (archived(chat), len(search("narwhal"))) == (chat.path.read_bytes(), 1)


def test_a_copy_from_before_fingerprints_is_checked_once_and_goes_on(chat, scan):
    scan()
    ArchivedFile.objects.update(fingerprint="")
    chat.assistant("narwhal")
    scan()
    chat.assistant("okapi")
    with counted_reads() as reads:
        scan()
    assert reads.bytes < LITTLE
    assert (archived(chat), ArchivedFile.objects.get().earlier_size) == (chat.path.read_bytes(), 0)


def test_the_prompts_and_the_next_page_read_only_the_new_lines(chat, get):
    get(f"{chat.url}/prompts")
    cursor = get(f"{chat.url}/messages")["cursor"]
    chat.assistant("narwhal")
    with counted_reads() as reads:
        said = get(f"{chat.url}/prompts")["messages"]
        page = get(f"{chat.url}/messages", after=cursor)["results"]
    assert reads.bytes < LITTLE
    assert [message["text"] for message in (*said, *page)] == ["the first walrus", "narwhal", "narwhal"]


def test_the_prompts_show_an_edit_in_the_middle_that_keeps_the_size(chat, get):
    chat.user("my password").record("progress", data="x" * 10_000).aged()
    get(f"{chat.url}/prompts")
    chat.path.write_bytes(chat.path.read_bytes().replace(b"password", b"********"))
    assert get(f"{chat.url}/prompts")["messages"][-1]["text"] == "my ********"
