"""A run's throwaway checkout: making it, checking the work in it, and removing it."""

import contextlib
import logging
from pathlib import Path

from django.conf import settings

from artifacts import draining
from common.errors import Conflict, NotFound
from core import changes, instances, nodes
from core.models import POOLS_TOPIC, Account, Host
from evaluations.models import EVALUATIONS_TOPIC, Trial
from evaluations.running import records
from node.checkouts.data import HiddenFile, OffLimits
from node.checks.data import CheckRequest, CheckResult
from node.git.data import Cancelled, SetUp, WorktreePlace
from node.pools.data import Store
from node.wire.data import HOST_FAILURES
from review.options import CHECK_TIMEOUT_S
from sessions_app.launch import ending, pool_hosts
from worktrees.models import Checkout
from worktrees.options import SETUP_TIMEOUT_S
from worktrees.pooled import borrowing, carrying

logger = logging.getLogger(__name__)

CHECK_STEP = "check"
# In an account's folder, these have earlier conversations and the files that those wrote.
TRANSCRIPTS, EDITED_FILES = "projects", "file-history"


def make(trial: Trial, checkout: Checkout, account: Account) -> None:
    """Checks the case's commit out, and runs the project's set-up command there."""
    project, place = checkout.project, checkout.place
    source = nodes.of(project.host_id).checkouts.describe(project.path, checkout.commit)
    if trial.evaluation.pool:
        _take_host(trial, checkout)
    node, is_pooled = checkout.node, checkout.pool_host_id is not None
    checkout.pristine_path, checkout.subfolder = node.checkouts.begin(place, source), source.subfolder
    if is_pooled:
        home = carrying.End(project.host_id, Store(project.path))
        pool = carrying.End(checkout.host_id, Store(checkout.pristine_path))
        carrying.carry(home, pool, [checkout.commit], is_trusted=True)
    checkout.path = node.checkouts.check_out(place, "" if is_pooled else project.path)
    checkout.save(update_fields=["path", "pristine_path", "subfolder"])
    if is_pooled:
        borrowing.lend(account, checkout)
    trusted = checkout.path if is_pooled else project.path
    node.checkouts.trust(place, account.on(checkout.host_id).config, checkout.subfolder, trusted)
    if command := project.worktree_setup.strip():
        order = SetUp(command, checkout.subfolder, SETUP_TIMEOUT_S.get(), checkout.variables)
        node.git.set_up_worktree(_as_worktree(checkout), order, place.job)


def _as_worktree(checkout: Checkout) -> WorktreePlace:
    project_path = checkout.pristine_path if checkout.pool_host_id else checkout.project.path
    return WorktreePlace(project_path, checkout.path, "", is_standalone=True)


def _take_host(trial: Trial, checkout: Checkout) -> None:
    def check_in(host: Host) -> None:
        if not records.current(trial).exists():
            raise Cancelled("The evaluation was cancelled.")

    host = Host(pool=trial.evaluation.pool, phase=Host.Phase.GONE)
    with pool_hosts.providing(trial.evaluation.actor, host, check_in):
        checkout.pool_host = host
        checkout.save(update_fields=["pool_host"])


def off_limits(checkout: Checkout) -> OffLimits:
    """A pool's host has nothing but the checkout."""
    if checkout.pool_host_id:
        return OffLimits([], [])
    found = checkout.node.checkouts.off_limits(checkout.project.path, checkout.place)
    history = [
        str(folder / name) for folder in _config_dirs(checkout) for name in (TRANSCRIPTS, EDITED_FILES)
    ]
    return OffLimits([*found.folders, *history], found.dependencies)


def _config_dirs(checkout: Checkout) -> list[Path]:
    return [account.config.path for account in Account.objects.filter(host=checkout.project.host_id)]


def edited_scripts(trial: Trial, checkout: Checkout) -> list[str]:
    """The check's own scripts that the agent has changed, and that are neither put back nor replaced."""
    case = trial.case
    place, spared = checkout.place, _changed_by_solution(trial, checkout)
    kept = checkout.node.checkouts.edited_scripts(place, checkout.subfolder, case.check_command, spared)
    return [path for path in kept if path not in (*case.hidden_paths, *case.hidden_files)]


def _changed_by_solution(trial: Trial, checkout: Checkout) -> list[str]:
    """The files that the case's later commit changes. The task may need an agent to change them too."""
    project, solution = checkout.project, trial.case.hidden_commit
    if not solution:
        return []
    at_home = nodes.of(project.host_id).checkouts
    return at_home.changed_files(project.path, checkout.commit, solution, with_deleted=True)


def check(trial: Trial, checkout: Checkout) -> CheckResult:
    """Puts the tests back and the hidden files in, and runs the check. A second call takes up the first."""
    node, case, project = checkout.node, trial.case, checkout.project
    if node.steps.last(checkout.job.hex) != CHECK_STEP:
        spared = _changed_by_solution(trial, checkout)
        undone = node.checkouts.put_tests_back(checkout.place, checkout.subfolder, case.check_command, spared)
        records.note_put_back(trial, [path for path in undone if path not in case.hidden_files])
        hidden = [HiddenFile(path, text.encode()) for path, text in case.hidden_files.items()]
        if case.hidden_paths:
            at_home = nodes.of(project.host_id).checkouts
            hidden = [*at_home.read_files(project.path, case.hidden_commit, case.hidden_paths), *hidden]
        node.checkouts.put_files(checkout.place, hidden)
    limits = off_limits(checkout)
    logins = [str(folder / ".credentials.json") for folder in _config_dirs(checkout)]
    if instances.current() == "dev" and checkout.host_id is None:  # its home is inside the other instance's
        logins.append(str(Path(settings.HOME).parent))
    request = CheckRequest(
        job=checkout.job.hex,
        command=case.check_command,
        folder=checkout.path,
        subfolder=checkout.subfolder,
        project_path=_as_worktree(checkout).project_path,
        timeout_s=CHECK_TIMEOUT_S.get(),
        is_confined=checkout.pool_host_id is None,  # a container takes the sandbox's place
        is_standalone=True,
        hidden=[*logins, *limits.folders],
        shown=limits.dependencies,
        variables=checkout.variables,
        step=CHECK_STEP,
    )
    return node.checks.run(request)


def jobs_under_way() -> list[str]:
    return [job.hex for job in Checkout.objects.values_list("job", flat=True)]


def interrupt(checkout: Checkout) -> None:
    with contextlib.suppress(*HOST_FAILURES):  # its removal ends what is left
        checkout.node.checks.cancel(checkout.job.hex)


def is_lost(checkout: Checkout) -> bool:
    return Host.objects.filter(pk=checkout.host_id or 0, state=Host.State.LOST).exists()


def remove(checkout: Checkout) -> None:
    """Stops its agent and deletes it. Once its row has gone, a pool destroys its host."""
    if checkout.session_id:
        with contextlib.suppress(NotFound, *(HOST_FAILURES if is_lost(checkout) else ())):
            ending.stop(actor=records.ACTOR, session_id=checkout.session_id)
    if not is_lost(checkout):
        checkout.node.steps.forget(checkout.job.hex)
        if checkout.pool_host_id:
            _drain(checkout.pool_host_id)
        else:
            checkout.node.checkouts.remove(checkout.place)
    checkout.delete()
    changes.announce(EVALUATIONS_TOPIC, POOLS_TOPIC)


def _drain(host_id: int) -> None:
    try:
        draining.drain(host_id)
    except Conflict as refusal:  # a file that can never be fetched must not keep the host for ever
        logger.warning("An evaluation's host is destroyed with files that were not fetched: %s", refusal)
