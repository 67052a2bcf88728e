"""Keeps each person's place in a review: the files that they have viewed, and when they last looked.

Nobody else sees either, so neither is audited or announced.
"""

import uuid
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from common.errors import Conflict
from core import nodes
from node.git.data import MAX_FILES, Diff
from review import work
from review.models import DiffLook, ViewedMark
from sessions_app.models import Baseline, Session

MAX_MARKS = 2 * MAX_FILES
MAX_LOOKS = 10
KEEP_LOOKS = timedelta(days=30)


@dataclass(frozen=True)
class Visit:
    """A look that has just been noted, and the one before it."""

    look: DiffLook
    previous: DiffLook | None


def _whose(user: User, session: Session) -> dict[str, Any]:
    """A worktree's sessions share one diff, so a person has one place in it."""
    worktree_id = Baseline.objects.filter(session=session).values_list("worktree", flat=True).first()
    return {"user": user, "worktree_id": worktree_id} if worktree_id else {"user": user, "session": session}


def viewed(user: User, session: Session) -> set[str]:
    return set(ViewedMark.objects.filter(**_whose(user, session)).values_list("fingerprint", flat=True))


def mark(*, user: User, session: Session, fingerprint: str, is_viewed: bool) -> None:
    whose = _whose(user, session)
    marks = ViewedMark.objects.filter(**whose)
    marks.filter(fingerprint=fingerprint).delete()
    if is_viewed:
        ViewedMark.objects.create(**whose, fingerprint=fingerprint)
        marks.filter(pk__in=list(marks.values_list("pk", flat=True)[MAX_MARKS:])).delete()


def note_look(*, user: User, session: Session, replaces: int | None = None) -> Visit:
    """Notes the files as they are. Call it before reading the diff, so that nothing unseen counts as seen.

    A page that stays open `replaces` its own last look, so that it does not push the earlier ones out.
    """
    git, whose, store_id = work.node_of(session).git, _whose(user, session), uuid.uuid4()
    seen = git.note_look(work.of(session), store_id.hex)
    looks = DiffLook.objects.filter(**whose)
    earlier = [pk for pk in looks.values_list("pk", flat=True) if pk != replaces]
    look = DiffLook.objects.create(
        **whose,
        merge_base=seen.merge_base,
        commit=seen.snapshot.commit,
        tree=seen.snapshot.tree,
        stamps=seen.snapshot.stamps,
        store_id=store_id,
    )
    _forget(work.node_of(session), Q(pk__in=earlier[MAX_LOOKS - 1 :]) | Q(pk=replaces, **whose))
    return Visit(look, looks.filter(pk__lt=look.pk).first())


def _forget(node: "nodes.Node", surplus: Q) -> None:
    """Deletes those looks, and everybody's old ones and those of removed worktrees."""
    outdated = Q(looked_at__lt=timezone.now() - KEEP_LOOKS) | Q(worktree__removed_at__isnull=False)
    gone = dict(DiffLook.objects.filter(surplus | outdated).values_list("pk", "store_id"))
    DiffLook.objects.filter(pk__in=gone).delete()
    kept = DiffLook.objects.values_list("store_id", flat=True)
    node.git.forget_looks([store.hex for store in gone.values()], [store.hex for store in kept])


def changes_since(user: User, session: Session, look_id: int) -> Diff:
    if not (look := DiffLook.objects.filter(**_whose(user, session), pk=look_id).first()):
        raise Conflict("What you saw then is no longer kept. Look at all the changes.", code="LOOK_GONE")
    return work.node_of(session).git.diff_since_look(work.of(session), look.seen)
