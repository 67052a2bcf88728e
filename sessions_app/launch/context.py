"""What is settled about a launch before any part is made."""

import dataclasses
import functools
import secrets
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from claude_code.config_folder.config import Config
from claude_code.config_folder.daemon import Worker
from claude_code.hooks.hook_settings import Scripts
from claude_code.launching.launch import PERMISSION_MODES
from core import audit, nodes
from core.models import Account, Pool
from sessions_app.launch.confinement import Confinement
from sessions_app.launch.recipe import Recipe
from sessions_app.models import Launch, LaunchMode, Session
from worktrees.drafts import Wish
from worktrees.models import Checkout, Worktree

OWN_SERVER = "commander"  # the name of Commander's own MCP server


@dataclass(frozen=True)
class LaunchOptions:
    """What the launcher asked for. None leaves the choice to the last launch, then to the persona."""

    mode: LaunchMode = LaunchMode.NEW
    task: str = ""
    permission_mode: str | None = None
    dangerous: bool | None = None
    sandbox: bool | None = None
    sandbox_auto_allow: bool | None = None  # commands in the sandbox run unasked; it implies the sandbox
    polling: bool | None = None
    worktree: bool | None = None  # None keeps the session's own, if it has one
    base: str | None = None  # this and the next three each ask for a worktree
    branch: str | None = None
    pull_request: int | None = None
    pool_id: int | None = None
    confirm: str | None = None
    from_parent: bool = False  # a child's new worktree begins with its parent's work
    checkout_id: int | None = None  # where an evaluation's run works
    force: bool = False  # resume even if another program has the conversation open
    loosest_mode: str = ""  # in a resume that names no permission mode, the one that the session last had

    @property
    def wish(self) -> Wish:
        return Wish(self.base or "", self.branch or "", self.pull_request, self.confirm or "", self.pool_id)

    def repeating(self, earlier: Launch | None) -> "LaunchOptions":
        """These options, with what an earlier launch had wherever they make no choice."""
        if earlier is None:
            return self
        sandbox = earlier.sandbox if self.sandbox is None else self.sandbox
        auto_allow = self.sandbox_auto_allow
        if auto_allow is None:
            auto_allow = sandbox and earlier.sandbox_auto_allow
        options = dataclasses.replace(self, sandbox=sandbox or auto_allow, sandbox_auto_allow=auto_allow)
        if self.permission_mode is not None or self.dangerous:
            return options
        last_mode = earlier.latest_permission_mode
        was_switched = last_mode != earlier.permission_mode and last_mode in PERMISSION_MODES
        mode = last_mode if was_switched else earlier.asked_permission_mode or None
        if self.dangerous is False and mode == "bypassPermissions":
            mode = None
        dangerous = self.dangerous is None and earlier.dangerous and not was_switched
        return dataclasses.replace(options, permission_mode=mode, dangerous=dangerous, loosest_mode=last_mode)


@dataclass(frozen=True)
class LaunchContext:
    """What is settled about a launch, from which its parts are made."""

    session: Session  # unsaved in a launcher's preview
    options: LaunchOptions  # with every default filled in
    account: Account
    cwd: str
    launch_id: UUID
    recipe: Recipe
    host_id: int | None = None  # None is the server's own machine
    conversation_id: str = ""  # empty for a shell
    source_id: str = ""  # the one that it goes on from: the same, except in a fork or a brief
    resumes: bool = False  # the CLI is given that one's transcript
    restores: bool = False  # only the archive has it, so the launch puts it back first
    starts_over: bool = False  # its transcript holds no message, so the CLI cannot resume it
    worker: Worker | None = None  # the daemon holds it
    cwd_is_ready: bool = True  # otherwise it is a worktree that the launch makes
    worktree: Worktree | None = None  # the one that holds `cwd`; unsaved until the launch has made it
    checkout: Checkout | None = None  # an evaluation's, which holds `cwd`
    folder_notes: list[str] = dataclasses.field(default_factory=list)  # on how it was made ready
    held_to: Confinement | None = None  # a child's: all that it may do
    narrowed: list[str] = dataclasses.field(default_factory=list)  # the fields of that which a parent cut
    launcher: audit.Actor | None = None  # None in a preview
    hook_token: str = dataclasses.field(default_factory=lambda: secrets.token_hex(32), repr=False)

    @property
    def node(self) -> "nodes.Node":
        return nodes.of(self.host_id)

    @property
    def coming_pool(self) -> Pool | None:
        """The pool that has yet to make the launch's host. Until it has, `host_id` is the project's."""
        if self.worktree is None or self.worktree.pool_host is None or self.worktree.lives_in_pool:
            return None
        return self.worktree.pool_host.pool

    @functools.cached_property
    def config(self) -> Config:
        """The configuration that the CLI will find."""
        return self.node.accounts.read_config(self.account.config, self.cwd)

    @functools.cached_property
    def runtime(self) -> Path:
        """The folder of the launch's files, on its node."""
        return Path(self.node.launches.runtime_folder(str(self.launch_id)))

    @property
    def scripts(self) -> Scripts:
        return Scripts(self.runtime, self.node.python)

    @property
    def has_own_tools(self) -> bool:
        """Whether the agent gets any of Commander's own tools."""
        persona = self.session.persona
        leads = persona is not None and persona.commander_tools and not self.session.is_evaluation
        return self.session.gives_verdict or leads

    @property
    def forks(self) -> bool:
        return self.resumes and self.source_id != self.conversation_id
