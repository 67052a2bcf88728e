"""A worktree in a real container."""

import json

import pytest

from tests.support import bills
from tests.support.pictures import data_url, images_in, picture
from tests.support.repositories import commit, git, write
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.engines, pytest.mark.parametrize("real", ["podman"], indirect=True)]


def test_an_agent_has_neither_the_servers_files_nor_a_way_to_push_and_its_project_pushes_for_it(pooled):
    api = pooled.api
    write(pooled.project, {".env": "SECRET=1\n"})
    pooled.change_project(worktree_setup="id -u > ~/set-up-as")
    agent = pooled.launch("echo two > a.txt; git commit --all --message Two")

    looks = f"for path in {pooled.commander.home} {pooled.project} .env; do test -e $path && echo $path; done"
    assert pooled.run(agent, f"{looks}; git push --quiet origin HEAD 2>/dev/null; cat ~/set-up-as") == "1000"
    branch = api.ok("GET", pooled.worktree_of(agent))["branch"]
    assert git(pooled.project, "show", f"{branch}:a.txt") == "two"
    assert branch not in git(pooled.remote, "branch")

    assert api.ok("POST", f"{agent.path}/push", {})["unpushed_count"] == 0
    assert git(pooled.remote, "show", f"{branch}:a.txt") == "two"
    shell = api.ok("POST", f"{pooled.worktree_of(agent)}/shell")
    assert api.ok("GET", f"/sessions/{shell['session_id']}")["host_id"] == agent.row()["host_id"]


def test_edits_in_a_pool_conflict_with_a_local_worktrees_and_with_a_base_that_it_can_rebase_onto(pooled):
    api = pooled.api
    agent = pooled.launch("echo pool > a.txt")
    local = pooled.commander.launch(mode="shell", worktree=True).row()
    write(pooled.lab.root / local["cwd"], {"a.txt": "local\n"})
    commit(pooled.project, {"a.txt": "base\n"})
    git(pooled.project, "push", "origin", "main")

    conflicts = api.ok("GET", pooled.worktree_of(agent))["conflicts"]

    assert {one["worktree_id"]: one["paths"] for one in conflicts} == {
        None: ["a.txt"],
        local["worktree_id"]: ["a.txt"],
    }
    assert pooled.run(agent, "git show origin/main:a.txt") == "base"


def test_unsaved_work_is_named_and_commits_are_kept_before_a_full_pool_has_room_again(pooled):
    api = pooled.api
    pooled.change(max_size=1)
    agent = pooled.launch("git commit --allow-empty --message Kept; echo new > new.txt; echo x > .env")
    worktree, second = pooled.worktree_of(agent), pooled.commander.create()
    branch = api.ok("GET", worktree)["branch"]
    assert api.post(f"{second.path}/launch", json={"pool_id": pooled.id}).json()["code"] == "POOL_FULL"
    assert api.delete(f"/projects/{pooled.project_id}").json()["code"] == "IN_USE"
    agent.stop()

    refusal = api.delete(worktree).json()
    assert (refusal["code"], refusal["uncommitted"], refusal["ignored"]) == (
        "UNSAVED_WORK",
        ["new.txt"],
        [".env"],
    )
    api.ok("DELETE", worktree, params={"confirm": refusal["confirm"]})

    assert git(pooled.project, "log", "-1", "--format=%s", branch) == "Kept"
    second.launch(pool_id=pooled.id, branch=branch, dangerous=True)
    assert pooled.run(second, "git log -1 --format=%s") == "Kept"
    assert len(pooled.engine.made()) == 1


def test_a_worktree_whose_volume_is_lost_is_put_back_at_the_last_commit_that_came_home(pooled):
    agent = pooled.launch("git commit --allow-empty --message Kept")
    pooled.api.ok("GET", pooled.worktree_of(agent))
    agent.stop()

    pooled.engine.clear()

    wait_for(
        lambda: pooled.api.post(f"{agent.path}/launch", json={"dangerous": True}).is_success, "a host", 90
    )
    assert pooled.run(agent, "git log -1 --format=%s") == "Kept"


def test_the_worktree_of_an_unreachable_host_goes_only_once_that_is_declared_lost(pooled):
    api, persona = pooled.api, "developer"
    api.ok("PATCH", f"/personas/{persona}", {"requires_pool": True})
    agent = pooled.commander.launch(persona)
    host_id, worktree, [name] = agent.settle()["host_id"], pooled.worktree_of(agent), pooled.engine.made()

    pooled.engine("pause", name)
    wait_for(lambda: "paused" in (agent.row()["waiting_for"] or ""), "the engine's reason", 60)
    api.ok("POST", f"/hosts/{host_id}/lose")

    assert api.delete(worktree).json()["code"] == "UNSAVED_WORK"
    pooled.remove(agent)
    pooled.wait_until_empty()


def test_a_restored_copy_names_the_originals_containers_and_neither_takes_nor_destroys_one(
    pooled, make_commander
):
    backup, lab = pooled.lab.root / "backup.tar.zst", pooled.lab
    kept, put_back = (pooled.commander.launch(mode="shell", pool_id=pooled.id) for _ in range(2))
    pooled.remove(put_back)
    wait_for(lambda: pooled.api.ok("GET", f"/pools/{pooled.id}")["size"] == 1, "its host to go")
    pooled.commander.run("backup", backup, "--with-key").check_returncode()
    put_back.launch(mode="shell")
    copy = make_commander(home=lab.root / "copy", fresh=True)
    copy.run("restore", backup).check_returncode()

    copy.start()

    wait_for(lambda: "commander-" in copy.api.ok("GET", f"/pools/{pooled.id}")["problem"], "the sweep")
    assert len(pooled.engine.made()) == 2
    assert kept.row()["reachable"]
    assert not copy.api.ok("GET", kept.path)["reachable"]
    copy.kill()


def test_a_worktree_whose_repository_is_broken_goes_only_with_a_confirmation(pooled):
    agent = pooled.launch("git commit --allow-empty --message Kept")
    worktree = pooled.worktree_of(agent)
    branch = pooled.api.ok("GET", worktree)["branch"]
    pooled.run(agent, "echo [ > /volume/repository/.git/config")
    agent.stop()

    files = pooled.api.delete(worktree).json()
    refusal = pooled.api.delete(worktree, params={"confirm": files["confirm"]}).json()
    pooled.api.ok("DELETE", worktree, params={"confirm": refusal["confirm"]})

    assert "a.txt" in files["uncommitted"]
    assert "only the commits that have reached the project" in refusal["error"]
    assert git(pooled.project, "log", "-1", "--format=%s", branch) == "Kept"
    pooled.wait_until_empty()


def test_a_script_runs_a_task_in_a_pool_that_it_names(pooled):
    task = pooled.task_that_runs("cat /volume/repository/.git/HEAD")
    pooled.api.ok("PATCH", "/personas/developer", {"default_dangerous": True})

    ran = pooled.commander.run(
        "run", "--pool=builds", "--wait", "--json", "--project", pooled.project, "developer", task
    )

    report = json.loads(ran.stdout)
    assert (report["state"], report["answer"], report["changed_files"]) == ("done", "Done.", [])
    assert report["cwd"].startswith("/volume/worktrees/")
    assert report["cost_usd"] > 0


def test_a_screenshot_follows_a_session_into_its_pool_and_the_session_moves_to_another_account(pooled):
    api, model = pooled.api, pooled.lab.model
    api.ok("PATCH", "/settings/screenshots_tagger_enabled", {"value": False})
    agent, shot = pooled.commander.create(), api.ok("POST", "/screenshots", {"data_url": data_url(picture())})
    api.ok("POST", f"{agent.path}/screenshots", {"screenshot_ids": [shot["id"]], "text": "A heron"})
    agent.launch(pool_id=pooled.id, dangerous=True)
    before = agent.settle()
    assert images_in(model.turns()[-1])

    env = {**pooled.lab.account_env, "ANTHROPIC_BASE_URL": pooled.model_url}
    second = api.ok("POST", "/accounts", {"name": "Second", "env": env})
    api.ok("POST", f"{agent.path}/move", {"account_id": second["id"]})

    assert pooled.run(agent, "echo $CLAUDE_CONFIG_DIR") == f"/volume/accounts/{second['id']}"
    assert "A heron" in str(model.turns()[-1].prompts)
    assert agent.row()["claude_session_id"] == before["claude_session_id"]
    pooled.remove(agent)
    assert {row["name"] for row in api.ok("GET", "/usage/stats")["byAccount"]} == {"Default", "Second"}
    assert bills.counted_in_full(pooled.commander)


def test_a_transcript_that_cannot_be_fetched_is_named_and_costs_no_commit(pooled):
    unreadable = "install --mode=0 /dev/null $(echo $CLAUDE_CONFIG_DIR/projects/*worktrees*)/closed.jsonl"
    agent = pooled.launch("echo new > new.txt")
    worktree = pooled.worktree_of(agent)
    assert "Saved" in pooled.run(agent, f"{unreadable} && echo stashed > a.txt && git stash")
    agent.stop()

    files = pooled.api.delete(worktree).json()
    refusal = pooled.api.delete(worktree, params={"confirm": files["confirm"]}).json()
    assert (refusal["code"], "closed.jsonl" in refusal["error"]) == ("UNSAVED_WORK", True)
    pooled.api.ok("DELETE", worktree, params={"confirm": refusal["confirm"]})

    rescued = git(pooled.project, "branch", "--list", "--format=%(refname)", "*rescued*")
    assert git(pooled.project, "show", f"{rescued}:a.txt") == "stashed"
    pooled.wait_until_empty()


def test_a_session_that_a_provider_pays_for_brings_no_token_of_its_account(pooled):
    pooled.lab.write(
        pooled.lab.config_dir / "settings.json", {"env": {"ANTHROPIC_AUTH_TOKEN": "made-up-own"}}
    )
    values = {"api_key": "made-up-team-key", "base_url": pooled.model_url}
    pooled.api.ok("POST", "/integrations", {"name": "Team", "provider": "anthropic", "values": values})
    pooled.change(integrations=["Team"])
    agent = pooled.commander.create(provider_override="Team")

    agent.launch(pool_id=pooled.id, dangerous=True)

    assert pooled.run(agent, "grep -rlE 'made-up-ow[n]' /volume; echo searched") == "searched"
