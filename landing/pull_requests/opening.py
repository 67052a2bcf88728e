"""Opens a worktree's pull request, finds one that was opened elsewhere, and pushes to it."""

import contextlib
import re
from dataclasses import dataclass

from common.errors import Conflict, Refusal
from core import audit
from forges import projects
from forges.forge import Forge
from landing.models import PullRequest
from landing.pull_requests import lookup, reading
from node.git.data import Proposal
from review import authors, publishing, work
from worktrees.models import Worktree

MAX_TITLE = 255
MAX_BODY = 60_000
SESSION_TRAILER = re.compile(r"^Commander-Session: .*\n?", re.MULTILINE)


@dataclass(frozen=True)
class PullRequestDraft:
    """What opening a pull request now would do."""

    forge: str | None  # its label, if the project has an integration
    link: str | None  # the forge's own page for opening one
    branch: str
    commit: str
    has_commits: bool
    title: str
    body: str


def draft(worktree: Worktree) -> PullRequestDraft:
    forge = projects.of_project(worktree.project, worktree.base_remote) if worktree.base_branch else None
    proposal = _proposal(worktree)
    messages = [SESSION_TRAILER.sub("", message).partition("\n") for message in proposal.messages]
    if len(messages) == 1:
        title, _, body = messages[0]
    else:
        author = authors.of(worktree)
        title = (author and author.title) or proposal.branch
        body = "\n".join(f"- {subject}" for subject, _, _ in messages)
    return PullRequestDraft(
        forge=forge.label if forge else None,
        link=proposal.link,
        branch=proposal.branch,
        commit=proposal.head,
        has_commits=bool(messages),
        title=title[:MAX_TITLE],
        body=body.strip()[:MAX_BODY],
    )


def open_one(*, actor: audit.Actor, worktree: Worktree, title: str, body: str = "", commit: str = "") -> bool:
    """Pushes the branch and opens its pull request. It returns False if one was open already.

    `commit` is the one that was shown. If the branch has moved on, nothing is pushed.
    """
    with lookup.locks[worktree.pk]:
        if lookup.of(worktree) and reading.read(worktree).state == PullRequest.State.OPEN:
            push(actor=actor, worktree=worktree, commit=commit)
            return False
        proposal = _proposal(worktree)
        _require_proposable(worktree, proposal)
        forge = projects.require(
            worktree.project, worktree.base_remote, person=authors.acting(actor, worktree)
        )
        repository = projects.repository_of(worktree.project, proposal.remote)
        # Asked before the push, so that a token which does not work leaves no branch behind.
        found = forge.find(repository=repository, branch=proposal.branch)
        publishing.push_worktree(actor=actor, worktree=worktree, head=commit or proposal.head)
        facts = found or forge.open(
            repository=repository, branch=proposal.branch, base=worktree.base_branch, title=title, body=body
        )
        pull = reading.adopt(worktree, forge, facts)
        if not found:
            audit.record(actor, "pull_request.open", worktree, number=facts.number, url=facts.url)
            with contextlib.suppress(Refusal):
                reading.expect_checks(pull, forge)
        _read_if_possible(worktree)
        return not found


def _require_proposable(worktree: Worktree, proposal: Proposal) -> None:
    if not worktree.base_branch:
        raise Conflict(
            "This worktree did not start from a branch, so it has no base to ask for.", code="NO_BASE"
        )
    if proposal.branch in ("", worktree.base_branch):
        raise Conflict(
            "A pull request needs a branch of its own. Make one with `git switch -c`.", code="NO_BRANCH"
        )
    if not proposal.messages:
        raise Conflict(
            f"{proposal.branch} has no commit that {worktree.base_branch} lacks. Commit the changes first.",
            code="NO_COMMITS",
        )


def push(*, actor: audit.Actor, worktree: Worktree, commit: str = "") -> None:
    """Pushes the worktree's branch, if that is the pull request's, with a lease after a rebase."""
    with lookup.locks[worktree.pk]:
        pull, proposal = lookup.require(worktree), _proposal(worktree)
        if not pull.read_at:
            pull = reading.read(worktree)
        if pull.state != PullRequest.State.OPEN:
            raise Conflict(
                f"Pull request #{pull.number} has been {pull.state}. Open another.", code="NOT_OPEN"
            )
        repository = projects.repository_of(worktree.project, proposal.remote)
        if (proposal.branch, repository.lower()) != (pull.head_branch, pull.head_repository.lower()):
            raise Conflict(
                f"Pull request #{pull.number} comes from {pull.head_branch} in "
                f"{pull.head_repository or 'a deleted repository'}, which is not where this worktree pushes. "
                "So this worktree's commit cannot join it.",
                code="OTHER_BRANCH",
            )
        publishing.push_worktree(actor=actor, worktree=worktree, head=commit or proposal.head)
        _read_if_possible(worktree)


def refresh(worktree: Worktree) -> None:
    """Reads its pull request now. Unless that is open, it looks for one that was opened elsewhere."""
    with lookup.locks[worktree.pk]:
        if lookup.of(worktree) and reading.read(worktree).state == PullRequest.State.OPEN:
            return
        if forge := projects.of_project(worktree.project, worktree.base_remote):
            _discover(worktree, forge)


def _discover(worktree: Worktree, forge: Forge) -> None:
    proposal = _proposal(worktree)
    if not proposal.is_pushed or proposal.branch == worktree.base_branch:
        return
    repository = projects.repository_of(worktree.project, proposal.remote)
    if found := forge.find(repository=repository, branch=proposal.branch):
        reading.adopt(worktree, forge, found)
        _read_if_possible(worktree)


def _read_if_possible(worktree: Worktree) -> None:
    with contextlib.suppress(Refusal):  # what was asked for is done, and the row shows the problem
        reading.read(worktree)


def _proposal(worktree: Worktree) -> Proposal:
    return worktree.node.git.proposal(work.of_worktree(worktree), worktree.base)
