"""What a run's agent may do: edit and run commands in its checkout, unasked. All else is denied."""

from pathlib import Path

from django.db.models import QuerySet

from claude_code.launching import launch, sandbox
from claude_code.launching.launch import LaunchPart
from evaluations.models import Trial
from evaluations.running import checkouts
from sessions_app.launch.context import LaunchContext, LaunchOptions
from worktrees.models import Checkout

CONVERSATIONS = ("**/*.jsonl", "*/memory/**")  # among an account's transcripts


def denying(session_ids: list[int]) -> QuerySet[Trial]:
    return Trial.objects.filter(session_id__in=session_ids, state__in=Trial.UNDER_WAY)


def options_for(trial: Trial, checkout: Checkout) -> LaunchOptions:
    is_sandboxed = checkout.pool_host_id is None
    return LaunchOptions(
        task=trial.case.task,
        permission_mode="acceptEdits",
        dangerous=False,
        sandbox=is_sandboxed,
        sandbox_auto_allow=is_sandboxed,
        polling=False,
        checkout_id=checkout.pk,
    )


def launch_part(context: LaunchContext) -> LaunchPart:
    if (checkout := context.checkout) is None:
        return LaunchPart()
    alone = [
        launch.without_memory(),
        launch.without_mcp_servers(),
        launch.without_background_work(),
        launch.without_pushes(),
    ]
    if checkout.pool_host_id:
        return launch.combine([*alone, launch.with_commands_unasked()])
    return launch.combine([*alone, sandbox.without_network(), _blindfold(context, checkout)])


def _blindfold(context: LaunchContext, checkout: Checkout) -> LaunchPart:
    """Hides the project's own folders and the other runs, which have later commits and hidden files."""
    limits, own = checkouts.off_limits(checkout), Path(checkout.path)
    # The agent reads its own long results there, so it cannot be denied as a whole.
    transcripts = context.account.config.path / checkouts.TRANSCRIPTS
    folders = [*map(Path, limits.folders), Path(checkout.pristine_path)]
    # The sandbox's own part hides the whole home.
    hidden = [folder for folder in folders if not folder.is_relative_to(context.node.home)]
    rules = [
        sandbox.denied_to_tools(tool, folder, ["**"])
        for folder in folders
        for tool in ("Read", "Edit")
        if not own.is_relative_to(folder) and folder != transcripts
    ]
    rules.append(sandbox.asked_of_tools("Read", transcripts, CONVERSATIONS))
    shown = [own, *map(Path, limits.dependencies)]
    return launch.combine([sandbox.confined(hidden=hidden, shown=shown), *rules])
