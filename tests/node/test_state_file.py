"""No write to .claude.json is lost, Commander's or the CLI's."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from claude_code.config_folder.config import ConfigDir
from node.accounts import config_writes, state_file


@pytest.fixture
def config(tmp_path):
    (tmp_path / ".claude.json").write_text('{"userID": "kept"}')
    return ConfigDir(str(tmp_path), is_named=True)


def test_writers_at_the_same_moment_lose_nothing(config, tmp_path):
    def trust(number):
        source = ConfigDir(str(tmp_path / str(number)), is_named=True)
        source.path.mkdir()
        source.state_file.write_text(
            json.dumps({"projects": {f"/{number}": {"hasTrustDialogAccepted": True}}})
        )
        config_writes.copy_trust(source, config)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(trust, range(64)))

    state = json.loads(config.state_file.read_text())
    assert (len(state["projects"]), state["userID"]) == (64, "kept")
    assert [path.name for path in tmp_path.glob(".*")] == [".claude.json"]


def test_a_lock_in_use_is_respected_and_a_stale_one_is_taken_over(config, monkeypatch):
    monkeypatch.setattr(state_file, "WAIT_S", 0.1)
    lock = config.path / ".claude.json.lock"
    lock.mkdir()

    with pytest.raises(TimeoutError):
        config_writes.skip_onboarding(config)
    assert lock.exists()
    assert json.loads(config.state_file.read_text()) == {"userID": "kept"}

    os.utime(lock, (0, time.time() - 60))
    config_writes.skip_onboarding(config)
    assert json.loads(config.state_file.read_text())["hasCompletedOnboarding"]
    assert not lock.exists()


def test_a_cli_that_writes_without_the_lock_keeps_its_write(config):
    def edit(state):
        if "login" not in state:
            config.state_file.write_text(json.dumps(state | {"login": "new"}))
        state["ours"] = True

    state_file.change(config.state_file, edit)

    assert json.loads(config.state_file.read_text()) == {"userID": "kept", "login": "new", "ours": True}


def test_a_linked_file_stays_linked_and_a_damaged_one_is_left_alone(config):
    real = config.state_file.rename(config.path / "real.json")
    config.state_file.symlink_to(real)
    config_writes.skip_onboarding(config)
    assert json.loads(real.read_text())["hasCompletedOnboarding"]

    real.write_text('{"userID": "ke')
    config_writes.skip_onboarding(config)
    assert real.read_text() == '{"userID": "ke'
