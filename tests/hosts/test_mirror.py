"""The mirror beside a running server, with real agents."""

from pathlib import Path

from common import home
from tests.automation.spending import FOREVER, costs, set_prices, waiting_hooks
from tests.hosts.test_main_job import card_of
from tests.support import bills
from tests.support.conversation_files import Chat
from tests.support.far import Far
from tests.support.folders import paths_under
from tests.support.mirrors import is_mirrored
from tests.support.pictures import data_url, images_in, picture
from tests.support.processes import descendants_with
from tests.support.waiting import wait_for


def indexer_of(commander):
    return descendants_with("indexer", of=commander.process.pid)[0]


def test_a_mirror_that_lags_holds_a_capped_agent(far, commander):
    set_prices(commander)
    far.lab.model.scripts["loop"] = FOREVER
    agent = far.create(budget_usd=50)
    agent.launch(task="RUN:loop")
    agent.wait(lambda: costs(far.lab), "the loop")

    with home.locked(commander.home / f"hosts/{far.id}/mirror.lock"):
        wait_for(lambda: waiting_hooks(far.lab), "the spend check to wait")
        spent = costs(far.lab)
        commander.api.ok("PATCH", agent.path, {"budget_usd": sum(spent) - 0.01})
        indexer_of(commander).kill()

    assert card_of(agent)["summary"].startswith("It has spent")
    agent.stop()
    assert costs(far.lab) == spent
    bills.counted_in_full(commander)
    wait_for(lambda: is_mirrored(far), "the mirror")
    assert "missing from its transcript" not in commander.output()


def test_a_full_mirror_pauses_a_capped_agent_and_says_why(make_commander):
    commander = make_commander(env={"COMMANDER_MIRROR_MAX_GB": "0.000001"}).start()
    far = Far(commander)
    try:
        far.add().lab.model.scripts["loop"] = FOREVER
        agent = far.create(budget_usd=50)
        agent.launch(task="RUN:loop")
        assert "Raise COMMANDER_MIRROR_MAX_GB" in card_of(agent)["summary"]
        assert len(costs(far.lab)) <= 1
        wait_for(lambda: "MIRROR_MAX_GB" in commander.api.get("/transcripts/stats").text, "the problem")
    finally:
        far.close()


def test_screenshots_reach_a_host_artifacts_come_back_and_a_cut_loses_nothing(far, commander):
    api = commander.api
    api.ok("PATCH", "/settings/screenshots_tagger_enabled", {"value": False})
    agent = far.launch()
    shot = api.ok("POST", "/screenshots", {"data_url": data_url(picture())})
    api.ok("POST", f"{agent.path}/screenshots", {"screenshot_ids": [shot["id"]], "text": "Look"})
    agent.settle()
    assert images_in(far.lab.model.turns()[-1])
    (copy,) = paths_under(far.lab.home, "screenshots/*.png")

    far.cut()
    wait_for(lambda: not agent.row()["reachable"], "the session to be unreachable")
    api.ok("DELETE", f"/screenshots/{shot['id']}")
    later = api.ok("POST", "/screenshots", {"data_url": data_url(picture(colour="red"))})
    api.ok("POST", f"{agent.path}/screenshots", {"screenshot_ids": [later["id"]], "text": "And this"})
    report = far.lab.write(far.lab.project / "report.md", "First")
    chat = Chat(far.lab.config_dir, far.lab.project).user("walrus")
    chat.call("Artifact", "Published", noted={"path": str(report)}, file_path=str(report))
    far.restore()

    agent.settle()
    (arrived,) = paths_under(far.lab.home, f"screenshots/{Path(later['path']).name}")
    assert f'And this\n@"{arrived}"' in far.lab.model.turns()[-1].prompts[-1]
    (artifact,) = wait_for(lambda: api.results("/artifacts"), "the artifact")
    wait_for(lambda: is_mirrored(far) and not copy.exists(), "the host to catch up")
    report.write_text("Second")
    assert api.get(f"/artifacts/{artifact['id']}/raw").text == "Second"
    far.cut()
    assert api.get(f"/artifacts/{artifact['id']}/raw").text == "First"


def test_a_screenshot_that_a_host_cannot_store_waits_and_says_why(far, commander):
    api = commander.api
    api.ok("PATCH", "/settings/screenshots_tagger_enabled", {"value": False})
    agent = far.launch()
    (runtime,) = paths_under(far.lab.home, "runtime")
    runtime.with_name("screenshots").touch()
    shot = api.ok("POST", "/screenshots", {"data_url": data_url(picture())})

    api.ok("POST", f"{agent.path}/screenshots", {"screenshot_ids": [shot["id"]], "text": "Look"})

    agent.wait(lambda: "could not be put" in api.get(f"{agent.path}/prompts").text, "the reason")
    assert far.lab.model.turns() == []


def test_a_restored_copy_leaves_the_hosts_to_the_original(far, commander, make_commander):
    backup = commander.lab.root / "backup.tar.zst"
    commander.run("backup", "--with-key", backup).check_returncode()
    copy = make_commander(fresh=True, home=commander.lab.root / "copy")
    assert "hosts count as lost" in copy.run("restore", backup).stdout
    assert copy.run("shell", "-v0", "-c", "print(Host.objects.get().state)").stdout == "lost\n"
