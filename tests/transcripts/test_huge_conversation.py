import psutil
import pytest

from tests.support.conversation_files import Chat, image

MEMORY_BUDGET = 300_000_000


@pytest.mark.soak
@pytest.mark.timeout(900)
def test_600_mb_with_a_12_mb_line_is_archived_read_and_exported_in_bounded_memory(make_commander, lab):
    chat = Chat(lab.config_dir).user([image(bytes(9_000_000))])
    for number in range(600):
        chat.call("Read", f"line {number}\n" * 110_000, file_path="/srv/shop/big.log")
    size = chat.user("the walrus at the end").path.stat().st_size
    commander = make_commander()
    assert commander.run("scan", timeout=600).returncode == 0
    chat.vanish()
    api, url = commander.start().api, f"/claude-sessions/{chat.sid}"
    server, memory = psutil.Process(commander.process.pid), []

    page = {"next": f"{url}/messages"}
    while page["next"]:
        page = api.ok("GET", page["next"])
        memory.append(server.memory_info().rss)
    with api.stream("GET", f"{url}/export") as export:
        memory += [server.memory_info().rss for _ in export.iter_bytes(1 << 20)]
    assert len(api.get(f"{url}/messages/0-0/images/0").content) == 9_000_000
    api.ok("POST", f"{url}/restore")

    assert page["results"][-1]["id"] == api.results("/search", q="walrus")[0]["message_id"]
    assert chat.path.stat().st_size == size > 600_000_000
    assert max(memory) < MEMORY_BUDGET
