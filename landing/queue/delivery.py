"""The last step of a landing: a push, or a merge by the worktree's forge. And finding out if it happened."""

from common.errors import Conflict
from core import nodes
from landing.models import Landing
from landing.queue import states
from node.git.data import Candidate
from sessions_app.models import Session
from worktrees import fetching


def fetch_base(entry: Landing) -> None:
    if problem := fetching.fetch(entry.worktree.project, [entry.worktree.base]).problem:
        if entry.state == Landing.State.PUSHING:
            problem += " So it is not known whether the push arrived. Land again: it will not land twice."
        raise Conflict(problem, code="FETCH_FAILED")


def deliver(entry: Landing, candidate: Candidate) -> None:
    """Puts the checked candidate on the base, and finishes the entry."""
    worktree = entry.worktree
    in_turn = Session.in_use().filter(activity__in=[Session.Activity.WORKING, Session.Activity.WAITING])
    folders = in_turn.exclude(launch=None).values_list("launch__current_cwd", "launch__cwd")
    busy = [current or first for current, first in folders]
    nodes.of(entry.worktree.project.host_id).landing.publish(
        worktree.project.path, worktree.base, candidate, job=entry.job.hex, busy=busy
    )
    states.finish(entry, candidate.result, _commits_made(entry, candidate.result) or [candidate.result])


def finish_if_delivered(entry: Landing) -> bool:
    """Finishes an entry whose delivery was cut short, if the base, as last fetched, has it."""
    commits = _commits_made(entry, entry.result) if entry.result else None
    if commits is not None:
        states.finish(entry, entry.result, commits)
    return commits is not None


def _commits_made(entry: Landing, result: str) -> list[str] | None:
    worktree = entry.worktree
    candidate = Candidate(entry.onto, result)
    return nodes.of(entry.worktree.project.host_id).landing.commits_made(
        worktree.project.path, worktree.base, candidate, entry.method
    )
