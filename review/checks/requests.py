"""Says how a worktree's check must be run, in the worktree itself or in another checkout of its work."""

from pathlib import Path

from django.conf import settings
from django.db.models import Q

from core import instances, nodes
from core.models import Account
from node.checks.data import CheckedWork, CheckRequest
from review.options import CHECK_TIMEOUT_S
from sessions_app.models import Launch
from worktrees.models import Worktree


def must_confine(worktree: Worktree) -> bool:
    """Whether it holds a fork's code, or a sandboxed agent has ever worked there."""
    if worktree.is_from_fork or Worktree.objects.filter(pk=worktree.pk, had_sandbox=True).exists():
        return True
    inside = Q()  # an agent may also have walked in
    for column in ("cwd", "current_cwd"):
        inside |= Q(**{column: worktree.path}) | Q(**{f"{column}__startswith": f"{worktree.path}/"})
    return Launch.objects.filter(inside, sandbox=True, host=worktree.host_id).exists()


def require_confinement(worktree: Worktree) -> None:
    """Refuses if the worktree's checks must be confined, and its machine cannot do that."""
    if must_confine(worktree):
        worktree.node.checks.require_confinement()


def request_for(worktree: Worktree, *, job: str, folder: str = "") -> CheckRequest:
    """The run of the project's check in `folder`, which is the worktree unless it is given."""
    accounts = Account.objects.filter(host=worktree.host_id)
    hidden = [str(account.config.path / ".credentials.json") for account in accounts]
    if instances.current() == "dev" and worktree.host_id is None:  # its home is inside the other instance's
        hidden.append(str(Path(settings.HOME).parent))
    return CheckRequest(
        job=job,
        command=worktree.project.check_command.strip(),
        folder=folder or str(worktree.path),
        subfolder=worktree.subfolder,
        project_path=worktree.repository,
        timeout_s=CHECK_TIMEOUT_S.get(),
        is_confined=must_confine(worktree),
        is_trusted=not worktree.is_from_fork,
        hidden=hidden,
        variables=worktree.variables,
    )


def work_of(worktree: Worktree) -> CheckedWork:
    start = worktree.start_commit or worktree.base_commit
    return CheckedWork(worktree.place, worktree.base, worktree.base_commit, start)


def output_so_far(worktree: Worktree, job: str) -> str:
    """What a running check has printed. Empty while its host does not answer."""
    host_id = worktree.host_id
    return nodes.ask_each([host_id], lambda _: nodes.of(host_id).checks.output(job)).get(host_id, "")


def edited_scripts(worktree: Worktree, commit: str) -> list[str]:
    """The check's own scripts that one of the worktree's commits, with those before it, changes."""
    if not worktree.project.check_command.strip():
        return []
    return worktree.node.checks.edited_scripts(work_of(worktree), request_for(worktree, job=""), commit)
