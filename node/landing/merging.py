"""Makes the commits that would land. They are built from objects alone, so no branch and no file changes."""

import dataclasses
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common.errors import Conflict
from node.git import bases, landed, merges, repository, trailers
from node.git.data import MAX_NAMED
from node.git.repository import SLOW_TIMEOUT_S, Repository, failure, legible
from node.landing import delivery
from node.landing.data import Candidate, LandingRequest, MergeConflict, PushRefused

FIELDS = ("%H", "%P", "%an", "%ae", "%ad", "%B")
MAX_REBASED = 250


@dataclass(frozen=True)
class Original:
    """One of the worktree's commits."""

    commit: str
    parents: list[str]
    name: str
    email: str
    date: str
    message: str

    @property
    def author(self) -> dict[str, str]:
        return {"GIT_AUTHOR_NAME": self.name, "GIT_AUTHOR_EMAIL": self.email}


def merge(request: LandingRequest) -> Candidate:
    """Puts the work on top of the base. If that changes nothing, the result is `onto` itself."""
    origin = repository.of_project(request.project_path)
    onto, lander = request.onto, request.lander
    origin = dataclasses.replace(origin, variables=lander.as_author | lander.as_committer)
    _require_published(origin, request)
    with merges.throwaway(origin) as scratch:
        if landed.is_in(scratch, onto, request.commit, request.landed):
            return Candidate(onto, onto)  # or what the base has reverted since would land twice
    earlier = landed.earlier_part(origin, onto, request.commit, request.landed)
    known, onto_tree = [onto, *earlier], origin.tree(onto)
    ours = origin.stand_in(onto_tree, known) if earlier else onto
    tree = _merged_tree(origin, ours, request.commit, f"It conflicts with {request.base.branch}.")
    if tree == onto_tree:
        if not earlier:
            _require_nothing_undone(origin, request)
        return Candidate(onto, onto)
    originals = _originals(origin, request.commit, known)
    own = [request.session_id] if request.session_id else []
    named = [number for original in originals for number in trailers.sessions_in(original.message)]
    if request.method == "rebase":
        message = trailers.with_sessions(request.message, [*named, *own]) if request.message else ""
        return Candidate(onto, _rebase(origin, onto, originals, own, tree), message)
    message = _through_hook(origin, trailers.with_sessions(request.message, [*named, *own]))
    if request.method == "merge":
        result = _commit(origin, tree, [onto, request.commit], message, {})
    else:
        result = _commit(origin, tree, [onto], message, originals[0].author if originals else {})
    return Candidate(onto, result, legible(message))


def _require_published(origin: Repository, request: LandingRequest) -> None:
    """Refuses to push the user's own commits along with the work, since its diff has never shown them."""
    target = delivery.destination(origin, request.base)
    if not target.remote or target.local_tip in ("", target.tip):
        return
    shared = origin.answer("merge-base", request.commit, target.local_tip)
    if shared and not bases.is_ancestor(origin, shared, target.tip):
        branch = request.base.branch
        raise Conflict(
            f"This work is built on commits of your own {branch} that {legible(target.remote)} lacks, "
            f"and landing would publish them unseen. Push {branch} first, then land again.",
            code="BASE_UNPUSHED",
        )


def _require_nothing_undone(origin: Repository, request: LandingRequest) -> None:
    with merges.throwaway(origin) as scratch:
        if landed.takes_back(scratch, request.onto, request.commit):
            raise Conflict(
                f"{request.base.branch} has the first part of this work, and the rest undoes some of that, "
                "which a merge would leave out. Have it rebased, then land again."
            )


def _merged_tree(origin: Repository, ours: str, theirs: str, problem: str) -> str:
    merged = merges.merge(origin, ours, theirs)
    if not merged.is_clean:
        raise MergeConflict(problem, paths=[legible(path) for path in merged.conflicts[:MAX_NAMED]])
    return merged.tree


def _originals(origin: Repository, commit: str, known: list[str]) -> list[Original]:
    """The commits of the work, oldest first, without its merges."""
    shape = ("--no-commit-header", "--date=raw", "--encoding=UTF-8", f"--format={'%x00'.join(FIELDS)}%x00")
    order = ("--reverse", "--topo-order", "--no-merges")
    fields = origin.git("rev-list", *shape, *order, commit, "--not", *known, "--").fields
    rows = [fields[start : start + len(FIELDS)] for start in range(0, len(fields), len(FIELDS))]
    return [Original(own.strip(), parents.split(), *rest) for own, parents, *rest in rows]


def _rebase(origin: Repository, onto: str, originals: list[Original], own: list[int], merged: str) -> str:
    """Applies each commit in turn, and drops those that change nothing. The files must end up as `merged`."""
    if len(originals) > MAX_REBASED:
        raise Conflict(
            f"A rebase takes at most {MAX_REBASED} commits, and this work has {len(originals)}. "
            "Land it as a squash or a merge.",
            code="TOO_MANY_COMMITS",
        )
    tip, tree = onto, origin.tree(onto)
    advice = "A squash or a merge would land it as it is."
    for original in originals:
        problem = f"Its commit {original.commit[:7]} conflicts when it is applied alone. {advice}"
        picked = _merged_tree(origin, origin.stand_in(tree, original.parents), original.commit, problem)
        if picked != tree:
            message = original.message
            message = message if trailers.sessions_in(message) else trailers.with_sessions(message, own)
            author = {**original.author, "GIT_AUTHOR_DATE": f"@{original.date}"}
            tip, tree = _commit(origin, picked, [tip], message, author), picked
    if tree != merged:
        paths = origin.git("diff-tree", "-r", "--name-only", "-z", tree, merged).fields[:MAX_NAMED]
        raise MergeConflict(
            f"A rebase would lose what its merge commits changed. {advice}",
            paths=[legible(path) for path in paths],
        )
    return tip


def _through_hook(origin: Repository, message: str) -> str:
    """The message as the project's commit-msg hook leaves it."""
    with tempfile.TemporaryDirectory(prefix="commander-landing-") as scratch:
        file = Path(scratch) / "COMMIT_EDITMSG"
        file.write_bytes(os.fsencode(f"{message}\n"))
        command = ("hook", "run", "--ignore-missing", "commit-msg", "--", str(file))
        outcome = origin.attempt(*command, timeout_s=SLOW_TIMEOUT_S)
        if outcome.failed:
            failed = failure("The commit-msg hook", outcome, SLOW_TIMEOUT_S)
            raise PushRefused(str(failed), **failed.details)
        return os.fsdecode(file.read_bytes()).strip()


def _commit(origin: Repository, tree: str, parents: list[str], message: str, author: dict[str, str]) -> str:
    links = [word for parent in parents for word in ("-p", parent)]
    signing = ["-S"] if origin.answer("config", "--type=bool", "commit.gpgSign") == "true" else []
    command = ("-c", "i18n.commitEncoding=UTF-8", "commit-tree", *signing, *links, tree)
    text = os.fsencode(message.rstrip("\n") + "\n")
    return (
        dataclasses.replace(origin, variables={**origin.variables, **author}).git(*command, stdin=text).text
    )
