"""The sandbox's part of a launch: what of Commander an agent must not see."""

from pathlib import Path

from claude_code.launching import launch, routing, sandbox
from claude_code.launching.launch import LaunchPart
from common.errors import Conflict
from core import instances, upgrades
from sessions_app.launch.context import LaunchContext

# Within a home. The rest of it holds what an agent needs: skills, and an account's own folder.
SECRETS = (
    *("*.key", "*.key.*", "*.token", "*.sqlite3*", ".env", "dev/**", "run/**", "questions/**"),
    *("terminals/**", "spools/**", "archive/**", "trash/**", "accounts/*/.credentials.json"),
    *(f"{upgrades.FOLDER}/**", "backup-staging-*/**", "*.tar.zst"),  # copies of the database
    "hosts/**",  # the mirrors of other machines' transcripts
    *("runtime/*/*.json", f"runtime/*/{routing.KEY_FILE}"),
)


def require_sandbox(context: LaunchContext) -> None:
    if context.options.sandbox and (problem := context.node.shell.sandbox_problem()):
        raise Conflict(problem, code="NO_SANDBOX")


def part(context: LaunchContext, others: LaunchPart) -> LaunchPart:
    if not context.options.sandbox:
        return LaunchPart()
    require_sandbox(context)
    own = context.node.home
    homes = [own.parent, own] if instances.current() == "dev" and context.host_id is None else [own]
    # Plugins and scripts. The other files of a launch hold its tokens.
    tops = {Path(name).parts[0] for name in others.files if "/" in name or name.endswith(".py")}
    shown = [context.runtime / name for name in sorted(tops)]
    needed = (context.account.config.path / "shell-snapshots", own / "skills", Path(context.cwd))
    shown += [path for path in needed if path.is_relative_to(homes[0]) and path not in homes]
    sockets = Path(context.node.launches.socket_folder())
    hidden = [homes[0], *([] if sockets.is_relative_to(own) else [sockets])]
    rules = [
        sandbox.denied_to_tools(tool, home, patterns)
        for home in homes
        for tool, patterns in (("Read", SECRETS), ("Edit", (*SECRETS, "runtime/**")))
    ]
    unasked = [sandbox.without_questions()] if context.options.sandbox_auto_allow else []
    return launch.combine([sandbox.confined(hidden=hidden, shown=shown), *unasked, *rules])
