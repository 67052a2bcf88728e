"""Asks a worktree's agent to rebase, and to resolve its conflicts."""

import json
import shlex
from collections.abc import Sequence

from claude_code.terminal import paste
from common.errors import Conflict
from core import audit
from review import authors
from review.conflicts import comparing
from review.models import Comparison
from sessions_app.models import QueuedPrompt
from worktrees import fetching
from worktrees import services as worktrees
from worktrees.models import Worktree

MAX_LISTED = 50


def ask(*, actor: audit.Actor, worktree: Worktree) -> QueuedPrompt:
    """Queues the request once, however often it is asked for. The fetch is for an agent with no network."""
    fetching.fetch(worktree.project, [worktree.base])
    comparing.look(worktree)
    with worktrees.locks[worktree.name]:
        worktree = Worktree.objects.select_related("comparison").get(pk=worktree.pk)
        text = _whole_request(worktree)
        queued = QueuedPrompt.objects.filter(state__in=QueuedPrompt.UNSENT, session=authors.of(worktree))
        return queued.filter(text=text).first() or authors.tell(actor=actor, worktree=worktree, text=text)


def _whole_request(worktree: Worktree) -> str:
    last = Comparison.of(worktree)
    if last.problem:
        raise Conflict(last.problem, code="NOT_COMPARED")
    paths_of = {clash["worktree_id"]: clash["paths"] for clash in last.conflicts}
    parts = [request_text(worktree, paths_of.get(None, []))] if last.behind else []
    for rival in Worktree.objects.filter(pk__in=paths_of.keys() - {None}, landed_at=None).order_by("pk"):
        parts.append(_about_rival(worktree, rival, paths_of[rival.pk]))
    if worktree.landed_at or not parts:
        raise Conflict(f"{worktree.branch} has nothing to rebase or to resolve.", code="UP_TO_DATE")
    return "\n\n".join(parts)


def request_text(worktree: Worktree, paths: Sequence[str]) -> str:
    """Asks for a rebase onto the base, with which these files conflict."""
    onto = Comparison.of(worktree).base_name or "/".join(
        filter(None, [worktree.base_remote, worktree.base_branch or worktree.base_commit])
    )
    conflicts = f"Your changes conflict with it in:\n{_listed(paths)}\n" if paths else ""
    return (
        f"The base of your branch has moved. {conflicts}"
        f"Commit your work, run `git rebase {shlex.quote(onto)}`, and resolve each conflict so that both "
        "sides keep their intent. Then run the project's tests, and say what you did. Do not push."
    )


def _about_rival(worktree: Worktree, rival: Worktree, paths: Sequence[str]) -> str:
    is_near = rival.host_id == worktree.host_id
    where = (
        f"Read its version in {rival.path}, and change nothing there."
        if is_near
        else "It is on another machine."
    )
    return (
        f"Work that has not landed yet, on the branch {paste.inert(rival.branch)}, conflicts with yours in:\n"
        f"{_listed(paths)}\n{where} Resolve the conflict "
        "on your side if you can without taking its changes over. If you cannot, say so: you can rebase "
        "once it has landed."
    )


def _listed(paths: Sequence[str]) -> str:
    lines = [f"- {json.dumps(path, ensure_ascii=not path.isprintable())}" for path in paths[:MAX_LISTED]]
    rest = [f"- and {len(paths) - MAX_LISTED} more"] if len(paths) > MAX_LISTED else []
    return paste.inert("\n".join(lines + rest))
