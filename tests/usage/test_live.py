import json
import subprocess
from collections import Counter

import psutil
import pytest

from claude_code.program.scripted_model import text, thinking, tool
from tests.support.billing import append, lines, new_id, reply
from tests.support.processes import descendants_with
from tests.support.waiting import wait_for

pytestmark = pytest.mark.no_forks


def indexer_of(commander):
    return next(iter(descendants_with("indexer", of=commander.process.pid)), None)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_ledger_equals_what_the_model_billed_and_the_indexer_follows_its_server(commander, lab):
    delegate = tool("Agent", description="Look", prompt="RUN:child", subagent_type="general-purpose")
    lab.model.scripts["parent"] = [[thinking("Hmm"), text("Asking"), delegate], [text("Done")]]
    lab.model.scripts["child"] = [[text("Looking"), tool("Bash", command="ls")], [text("Found")]]
    agent = commander.launch()
    agent.ask("RUN:parent")

    def billed(requests):
        sums = Counter()
        for bill in (request.billed for request in requests):
            writes = bill["cache_creation"]
            sums.update(input=bill["input_tokens"], output=bill["output_tokens"], requests=1)
            sums.update(
                cacheRead=bill["cache_read_input_tokens"], cacheWrite5m=writes["ephemeral_5m_input_tokens"]
            )
            sums.update(cacheWrite1h=writes["ephemeral_1h_input_tokens"])
        return sums

    def matches(path):
        counted, turns = commander.api.ok("GET", path), lab.model.turns()
        of_child = [turn for turn in turns if "RUN:child" in turn.prompts]
        return (
            len(of_child) == 2
            and billed(lab.model.requests).items() <= counted.get("totals", {}).items()
            and billed(of_child).items() <= counted["subagents"].items()
        )

    agent.wait(lambda: matches(f"{agent.path}/usage") and matches("/usage/stats"), "the bill")
    corpus = commander.api.ok("GET", "/transcripts/stats")
    assert (corpus["primary"], corpus["subagent"], corpus["unknown"]) == (1, 1, 0)
    assert [kind for kind in corpus["problems"]["kinds"] if kind["kind"] != "torn_line"] == []

    indexer_of(commander).kill()
    append(lab.config_dir / f"projects/-other/{new_id()}.jsonl", lines(reply(model="later")))
    wait_for(
        lambda: commander.api.ok("GET", "/usage/stats")["unpricedModels"] == ["later"], "a new indexer", 45
    )
    successor = indexer_of(commander)
    commander.kill()
    wait_for(lambda: not is_alive(successor), "the indexer's end")


@pytest.mark.parametrize("kills", [2, pytest.param(12, marks=pytest.mark.soak)])
def test_a_killed_scan_neither_loses_nor_doubles_a_row(make_commander, lab, kills):
    files, responses = 10 * kills, 1000
    for _ in range(files):
        bulky = {"type": "progress", "data": {"output": "x" * 2_000_000}}
        records = [bulky, *(reply(output_tokens=3) for _ in range(responses))]
        append(lab.config_dir / f"projects/-srv/{new_id()}.jsonl", lines(*records))
    commander = make_commander()
    # The process kills itself inside a transaction: after the rows, and before their cursors.
    killing = (
        "import itertools, os, sys\n"
        "from commander_site import cli\n"
        "import django\n"
        "os.environ['DJANGO_SETTINGS_MODULE'] = 'commander_site.ledger.settings'\n"
        "django.setup()\n"
        "from transcripts.scanning import committing\n"
        "committing.LONG = (60, 2)\n"  # so that no batch's size depends on the machine's speed
        "save, commits = committing.save_cursors, itertools.count(1)\n"
        "def dying(advances):\n"
        "    if next(commits) == 3:\n"
        "        os.kill(os.getpid(), 9)\n"
        "    save(advances)\n"
        "committing.save_cursors = dying\n"
        "cli.main()\n"
    )
    for _ in range(kills):
        command = [commander.program[0], "-c", killing, "usage"]
        assert subprocess.run(command, env=commander.env, capture_output=True, timeout=60).returncode == -9

    totals = json.loads(commander.run("usage", "--json").stdout)["totals"]
    assert (totals["requests"], totals["output"]) == (files * responses, 3 * files * responses)


def test_two_commands_at_once_migrate_a_new_home_whole(make_commander, lab):
    append(lab.config_dir / f"projects/-srv/{new_id()}.jsonl", lines(reply()))
    commander = make_commander(fresh=True)
    command = [*commander.program, "usage", "--json"]
    both = [subprocess.Popen(command, env=commander.env, stdout=subprocess.PIPE) for _ in range(2)]
    assert [json.loads(process.communicate()[0])["totals"]["output"] for process in both] == [5, 5]
    assert commander.run("migrate", "--check").returncode == 0
    assert "1 transcripts" in commander.run("scan").stdout
