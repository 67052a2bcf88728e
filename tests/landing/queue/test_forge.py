"""An entry with a pull request, against a real Gitea."""

from landing.models import Landing
from tests.support.repositories import git
from tests.support.waiting import wait_for


def test_an_entry_waits_for_its_forge_and_is_never_pushed_past_it(gitea, work, folder, admin, configure):
    assert admin.post("/api/integrations", gitea.integration).status_code == 201
    repository = gitea.publish(folder)
    configure(check_command="echo Checked")
    mine = work()
    head = mine.commit({"one.txt": ""})
    number = admin.post(f"{mine.path}/pull-request", {"title": "One"}).data["pull_request"]["number"]

    def report(state):
        gitea.ann.ok("POST", f"{repository}/statuses/{head}", context="ci", state=state)

    def outcome(entry_id):
        return wait_for(lambda: (entry := mine.process(entry_id))["ended_at"] and entry, "the forge", 90)

    report("pending")
    waiting = mine.land()
    assert (waiting["state"], waiting["output"]) == ("queued", "Checked\n")
    assert "still running" in waiting["detail"]
    gitea.ann.ok("PATCH", f"{repository}/pulls/{number}", state="closed")
    assert "has been closed" in outcome(waiting["id"])["detail"]

    gitea.ann.ok("PATCH", f"{repository}/pulls/{number}", state="open")
    report("success")
    entry = outcome(mine.queue())
    made = gitea.ann.ok("GET", f"{repository}/pulls/{number}")["merge_commit_sha"]
    assert (entry["state"], entry["commits"]) == ("landed", [made])
    assert f"Commander-Session: {mine.session.pk}" in git(folder, "log", "-1", "origin/main")

    # As a crash just after the forge's merge would have left it.
    unfinished = Landing.objects.filter(pk=entry["id"])
    unfinished.update(state="pushing", result=head, ended_at=None)
    unfinished.get().commits.all().delete()
    assert outcome(entry["id"])["commits"] == [made]
    assert git(folder, "rev-list", "--count", "origin/main") == "2"
