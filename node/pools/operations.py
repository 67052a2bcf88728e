"""`node.pools`: what a pool's host and its project's host do for a worktree."""

import json
from pathlib import Path

from claude_code.config_folder import sharing
from claude_code.config_folder.config import ConfigDir
from common.files import replace_whole, writing
from node.accounts import config_files, config_writes, state_file
from node.conflicts import readings
from node.conflicts.data import Reading
from node.git.data import ForgeLogin, Pushed, WorktreePlace
from node.git.logins import Pusher
from node.pools import origins, replicas
from node.pools.data import PooledWorktree


class Pools:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._readings = home / "comparisons"

    # On the project's host.
    outline = staticmethod(origins.outline)
    start = staticmethod(origins.start)
    note_head = staticmethod(origins.note_head)
    let_go = staticmethod(origins.let_go)

    def push(
        self,
        worktree: PooledWorktree,
        branch: str,
        head: str,
        shared: list[str],
        login: ForgeLogin | None = None,
    ) -> Pushed:
        return origins.push(worktree, branch, head, shared, Pusher(self._home, login))

    def trusts(self, config: ConfigDir, folder: str) -> bool:
        return bool(sharing.trusted_folders(config_files.require(config.state_file), [folder]))

    # On the pool's.
    make_repository = staticmethod(replicas.make)
    follow = staticmethod(replicas.follow)
    work_in = staticmethod(replicas.work_in)

    def read(self, place: WorktreePlace, own_commit: str) -> Reading:
        return readings.take(self._readings, place, own_commit)

    def lend(self, config: ConfigDir, variables: dict[str, str], trusted: list[str]) -> None:
        """Makes a borrowed account's folder. `variables` are those of the account's own settings.json."""
        with writing():
            config.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            settings = config_files.require(config.settings_file) | {"env": variables}
            replace_whole(config.settings_file, json.dumps(settings, indent=2).encode())
            config_writes.skip_onboarding(config)
            state_file.change(config.state_file, lambda state: sharing.add_trust(state, trusted))
