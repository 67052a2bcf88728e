"""The last step of a landing: a push, or a merge by the worktree's forge. And finding out if it happened."""

from common.errors import Conflict
from core import nodes
from forges import personal
from landing.models import Landing
from landing.pull_requests import merging
from landing.queue import states
from node.landing.data import BaseMoved, Candidate
from review import authors
from sessions_app.models import Session
from worktrees import fetching


def fetch_base(entry: Landing) -> None:
    if problem := fetching.fetch(entry.worktree.project, [entry.worktree.base]).problem:
        if entry.state == Landing.State.PUSHING:
            problem += " So it is not known whether the push arrived. Land again: it will not land twice."
        raise Conflict(problem, code="FETCH_FAILED")


def deliver(entry: Landing, candidate: Candidate) -> None:
    """Puts the checked candidate on the base, and finishes the entry."""
    # Once set, it stays, so that closing the pull request does not turn a waiting entry into a push.
    is_through_forge = entry.is_through_forge or merging.is_through_forge(entry.worktree)
    states.change(
        entry, state=Landing.State.PUSHING, result=candidate.result, is_through_forge=is_through_forge
    )
    if is_through_forge:
        _merge_through_forge(entry, candidate)
    else:
        _push(entry, candidate)


def _push(entry: Landing, candidate: Candidate) -> None:
    worktree = entry.worktree
    in_turn = Session.in_use().filter(activity__in=[Session.Activity.WORKING, Session.Activity.WAITING])
    there = in_turn.exclude(launch=None).filter(launch__host=worktree.project.host_id)
    folders = there.values_list("launch__current_cwd", "launch__cwd")
    busy = [current or first for current, first in folders]
    login = personal.push_login(authors.acting(entry.requested_by, worktree), worktree.project.host_id)
    nodes.of(entry.worktree.project.host_id).landing.publish(
        worktree.project.path, worktree.base, candidate, job=entry.job.hex, busy=busy, login=login
    )
    if commits := _commits_made(entry, candidate.result):
        states.finish(entry, candidate.result, commits)
    else:  # a push does not update a branch that the clone is not set to follow
        _finish_as_merged(entry, candidate.result)


def _merge_through_forge(entry: Landing, candidate: Candidate) -> None:
    try:
        merged = merging.merge(
            actor=entry.requested_by,
            worktree=entry.worktree,
            commit=entry.commit,
            base_commit=candidate.onto,
            method=entry.method,
            message=candidate.message,
        )
    except merging.BaseMoved as moved:
        raise BaseMoved(str(moved)) from moved
    _finish_as_merged(entry, merged)


def _finish_as_merged(entry: Landing, merged: str) -> None:
    """The remote's word is enough. If the fetch fails, only the commit that it names is recorded."""
    fetching.fetch(entry.worktree.project, [entry.worktree.base])
    states.finish(entry, merged, _commits_made(entry, merged) or [merged])


def finish_if_delivered(entry: Landing) -> bool:
    """Finishes an entry whose delivery was cut short, if its forge or the base, as last fetched, has it."""
    if not entry.result:
        return False
    if entry.is_through_forge:
        if merged := merging.merged_as(entry.worktree, entry.commit):
            _finish_as_merged(entry, merged)
        return bool(merged)
    commits = _commits_made(entry, entry.result)
    if commits is not None:
        states.finish(entry, entry.result, commits)
    return commits is not None


def _commits_made(entry: Landing, result: str) -> list[str] | None:
    worktree = entry.worktree
    candidate = Candidate(entry.onto, result)
    return nodes.of(entry.worktree.project.host_id).landing.commits_made(
        worktree.project.path, worktree.base, candidate, entry.method
    )
