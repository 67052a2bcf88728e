"""Schedules and triggers in a real server, for a project on a host."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx

from claude_code.program.scripted_model import text, tool
from tests.hosts.conftest import far
from tests.starters.conftest import signed
from tests.starters.payloads import labelled
from tests.support import repositories
from tests.support.waiting import wait_for

__all__ = ["far"]

SITE = "https://forge.example.invalid"
A_WEEK_AGO = """
import datetime, django.utils.timezone, starters.models
starters.models.Schedule.objects.update(next_at=django.utils.timezone.now() - datetime.timedelta(days=7))
"""


def test_what_waits_for_an_offline_host_outlasts_a_killed_server_and_starts_once(commander, lab, far):
    def deliver(_):
        headers = signed(trigger["secret"], body, "issues")
        return httpx.post(trigger["url"], content=body, headers=headers, trust_env=False, timeout=60)

    def all_ended():
        tasks = commander.api.results("/tasks")
        return len(tasks) > 1 and all(task["finished_at"] for task in tasks) and tasks

    folder = repositories.init(far.lab.project, {"README.md": "An app.\n"})
    repositories.add_remote(folder, far.lab.root / "bare.git", known_as=f"{SITE}/acme/app.git")
    fetch = tool("Bash", command=f"curl --silent --noproxy '' {lab.model.url}")  # it must open no dialog
    lab.model.scripts["work"] = [[fetch], [tool("Bash", command="echo made > made.txt")], [text("Made.")]]
    work = {"project_id": far.project_id, "persona_id": "developer", "task": "RUN:work"}
    schedule = commander.api.ok("POST", "/schedules", work | {"cron": "0 0 29 2 *"})
    trigger = commander.api.ok("POST", "/triggers", work | {"budget_usd": 50, "filter": {"sender": "ann"}})
    body, log = json.dumps(labelled(SITE)).encode(), f"/triggers/{trigger['id']}/deliveries"

    far.cut()
    far.wait_until("offline")
    with ThreadPoolExecutor(4) as senders:
        assert sorted(answer.status_code for answer in senders.map(deliver, range(4))) == [200, 200, 200, 202]
    assert "offline" in wait_for(lambda: commander.api.results(log)[0]["detail"], "the delivery to wait")
    commander.kill()
    commander.run("shell", "-c", A_WEEK_AGO).check_returncode()
    far.restore()
    commander.start()

    tasks = wait_for(all_ended, "both tasks", timeout=150)
    assert [(task["state"], task["answer"]) for task in tasks] == [("denied", "Made.")] * 2
    assert all("curl" in task["denied"][0]["summary"] for task in tasks)
    assert [line["event"] for line in commander.api.results(f"/schedules/{schedule['id']}/history")] == [
        "late"
    ]
    assert [(line["work_state"], line["repeats"]) for line in commander.api.results(log)] == [("denied", 3)]
