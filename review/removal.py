"""Removing a worktree, which loses nothing that a person has not been shown."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from common.errors import Conflict, NotFound
from core import audit, changes
from core.models import Project
from review import worktrees
from review.git import ignored, repository
from review.git.repository import Repository, legible
from review.models import REVIEW_TOPIC, Worktree
from sessions_app.models import Session

MAX_NAMED = 200
IN_MESSAGE = 10


@dataclass(frozen=True)
class AtRisk:
    """The work that exists only in a worktree."""

    ignored: list[str]  # a folder that git ignores as a whole is one entry
    uncommitted: list[str]
    unpushed: list[str]  # each commit's id and subject
    confirm: str  # changes when any of them does

    @property
    def lists(self) -> dict[str, list[str]]:
        return {"ignored": self.ignored, "uncommitted": self.uncommitted, "unpushed": self.unpushed}


def of_session(session: Session) -> Worktree:
    if worktree := Worktree.objects.filter(baselines__session=session, removed_at=None).first():
        return worktree
    raise NotFound("This session has no worktree.", code="NO_WORKTREE")


def remove(*, actor: audit.Actor, worktree: Worktree, confirm: str = "") -> None:
    """The branch goes too, unless it has commits that no other branch and no remote has."""
    with worktrees.worktree_locks[worktree.name]:
        worktrees.relink(worktree)
        inside = (
            Q(baseline__worktree=worktree)
            | Q(launch__cwd=worktree.path)
            | Q(launch__cwd__startswith=f"{worktree.path}/")
        )
        if user := Session.objects.filter(inside, status=Session.Status.RUNNING).first():
            raise Conflict(
                f"The session {user} is running in this worktree. Stop it first.",
                code="IN_USE",
                session_id=user.pk,
            )
        checkout = Repository(worktree.path)
        head = checkout.commit() if worktree.exists else ""
        risk = _at_risk(checkout, worktree) if head else _loose_files(worktree.path)
        rescue_branch = _rescue_branch(checkout, worktree, head) if head else None
        if any(risk.lists.values()) and confirm != risk.confirm:
            raise _unconfirmed(risk, rescue_branch)
        if rescue_branch:
            checkout.git("branch", "--no-track", rescue_branch, head)
        _delete(worktree, has_repository=bool(head))
        with transaction.atomic():
            worktree.removed_at, worktree.last_commit = timezone.now(), head or worktree.last_commit
            worktree.save(update_fields=["removed_at", "last_commit"])
            lost = {kind: names[:MAX_NAMED] for kind, names in risk.lists.items()}
            audit.record(actor, "worktree.remove", worktree, head=head, rescue_branch=rescue_branch, **lost)
            changes.announce(REVIEW_TOPIC)


def _only_here(checkout: Repository, branch: str, *tips: str) -> list[str]:
    elsewhere = ("--not", "--remotes", f"--exclude={branch}", "--branches")
    log = checkout.git("log", "-z", "--no-show-signature", "--format=%h %s", *tips, *elsewhere, "--")
    return [legible(line) for line in log.fields]


def _rescue_branch(checkout: Repository, worktree: Worktree, head: str) -> str | None:
    """The name for a new branch, if HEAD has commits that no branch or remote would keep."""
    if checkout.git("rev-list", "--max-count=1", head, "--not", "--branches", "--remotes", "--").text:
        return f"{worktree.branch}-detached-{head[:8]}"
    return None


def _at_risk(checkout: Repository, worktree: Worktree) -> AtRisk:
    tips = filter(None, ["HEAD", checkout.commit(f"refs/heads/{worktree.branch}")])
    paths = checkout.uncommitted() + ignored.hidden_edits(checkout)
    paths += _in_submodules(checkout)  # with these, since the branch that is kept does not keep them
    from_set_up = json.loads(worktree.set_up_stamps)
    made_here = {
        name: stamp for name, stamp in ignored.stamps(checkout).items() if from_set_up.get(name) != stamp
    }
    return _named(checkout.top, made_here, paths, _only_here(checkout, worktree.branch, *tips))


def _in_submodules(checkout: Repository, prefix: str = "") -> Iterator[str]:
    """Their unpushed commits, which exist only in this worktree's own clone of each."""
    for path in checkout.submodules():
        inner = Repository(checkout.top / path)
        for commit in _only_here(inner, "*", "HEAD", "--branches"):
            yield f"{prefix}{path} (its commit {commit})"
        yield from _in_submodules(inner, f"{prefix}{path}/")


def _loose_files(folder: Path) -> AtRisk:
    """Without its repository, nothing says which files are saved."""
    return _named(folder, {}, sorted(path.name for path in folder.glob("*") if path.name != ".git"), [])


def _named(folder: Path, ignored_stamps: dict[str, str], paths: list[str], commits: list[str]) -> AtRisk:
    state = [commits, ignored_stamps, [(path, ignored.deep_stamp(folder / path)) for path in paths]]
    mark = hashlib.sha256(json.dumps(state).encode()).hexdigest()[:16]
    # Single files near the top come first: a .env matters more than the caches in every folder.
    names = sorted(ignored_stamps, key=lambda name: (name.count("/"), name))
    return AtRisk([legible(name) for name in names], [legible(path) for path in paths], commits, mark)


def _unconfirmed(risk: AtRisk, rescue_branch: str | None) -> Conflict:
    kinds = {
        "the ignored files": risk.ignored,
        "uncommitted changes to": risk.uncommitted,
        "the unpushed commits": risk.unpushed,
    }
    named = " and ".join(f"{kind} {_some(names)}" for kind, names in kinds.items() if names)
    details: dict[str, Any] = {kind: names[:MAX_NAMED] for kind, names in risk.lists.items()}
    details |= {f"{kind}_count": len(names) for kind, names in risk.lists.items()}
    return Conflict(
        f"This worktree has {named}. Save what you need, or repeat this with ?confirm={risk.confirm}.",
        code="UNSAVED_WORK",
        rescue_branch=rescue_branch,
        confirm=risk.confirm,
        **details,
    )


def _some(names: list[str]) -> str:
    rest = f" and {len(names) - IN_MESSAGE} more" if len(names) > IN_MESSAGE else ""
    return ", ".join(names[:IN_MESSAGE]) + rest


def _delete(worktree: Worktree, *, has_repository: bool) -> None:
    try:
        origin = repository.around(worktree.project.path)
    except Conflict:
        origin = None
    with worktrees.project_locks[worktree.project_id]:
        if origin:
            # --force is for ignored files and submodules. A worktree that someone has locked still stays.
            outcome = origin.attempt("worktree", "remove", "--force", str(worktree.path))
            if has_repository and b"locked" in outcome.errors:
                raise repository.failure("git worktree remove", outcome, repository.TIMEOUT_S)
        if worktree.path.exists():
            _remove_folder(worktree.path)
        tip = origin and origin.commit(f"refs/heads/{worktree.branch}")
        if origin and tip and not _only_here(origin, worktree.branch, tip):
            origin.attempt("branch", "--delete", "--force", worktree.branch)


def _remove_folder(path: Path) -> None:
    try:
        shutil.rmtree(path)
    except OSError as error:
        raise Conflict(f"{path} could not be removed: {error}. Delete it by hand, then try again.") from error


def release_project(project: Project) -> None:
    if count := sum(worktree.path.exists() for worktree in project.worktrees.all()):
        raise Conflict(
            f"{project} still has worktrees ({count}). Remove them on the Projects page first.", code="IN_USE"
        )
