"""Tells the owner of an unattended run, or of a task that launched, that it did not get done."""

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from automation import local_access
from automation.models import Run, Task, Work
from core import changes
from core.models import Project
from inbox import notices, turn_cards
from inbox.models import INBOX_TOPIC, Card, Notification
from personas.models import Persona
from sessions_app.models import Turn
from sessions_app.queue import prompt_queue

State = Work.State

HEADLINES: dict[str, str] = {
    State.FAILED: "failed",
    State.INTERRUPTED: "was interrupted",
    State.DENIED: "was denied something",
    State.WAITING: "needed a person",
    State.OVER_BUDGET: "reached its budget",
    State.TIMED_OUT: "ran out of time",
}


def key_of(work: Work) -> str:
    return f"{work._meta.model_name}:{work.pk}"


def may_replace(about: Card | Turn) -> bool:
    """Whether this comes from unattended work that it will end, whose notice then says the same."""
    unfinished = Q(session=about.session_id or 0, finished_at=None)
    if isinstance(about, Card) and about.kind != turn_cards.KIND:
        unfinished &= Q(wait_in_inbox=False)
    tasks, runs = Task.objects.filter(launches=True), Run.objects.filter(unattended=True)
    return tasks.filter(unfinished).exists() or runs.filter(unfinished).exists()


def tell(work: Task | Run) -> None:
    """A child's failure is for the agent that started it, and a run that was deleted is nobody's."""
    session = work.session
    held_back = Notification.objects.filter(turn__session=work.session_id or 0)
    if work.state not in HEADLINES:
        if held_back.update(due_at=timezone.now()):
            changes.announce(INBOX_TOPIC)
        return
    # Its last turn would otherwise be sent too, perhaps as finished.
    Turn.objects.filter(session=work.session_id or 0).update(awaits_notifying=False)
    held_back.delete()
    if isinstance(work, Task):
        owner, project = work.owner, work.project
        name = work.title or prompt_queue.label_of(work.text)
    elif session and not session.parent_id:
        owner, project, name = session.owner, session.project, session.title
    else:
        return
    notices.tell(
        key=key_of(work),
        owner=None if owner and local_access.is_local(owner) else owner,
        title=f"{type(work).__name__} {work.pk} in {project} {HEADLINES[work.state]}",
        summary=f"“{name}”: {work.detail}",
        link=f"/sessions/{session.pk}" if session else "/tasks",
    )


def tell_of_refusal(*, owner: User | None, project: Project, persona: Persona | None, reason: str) -> None:
    """For an unattended run that did not launch, and so left no row."""
    notices.tell(
        key=f"refused run:{project.pk}:{owner and owner.pk}:{persona and persona.pk}",
        owner=owner,
        title=f"A run of {persona} in {project} could not start",
        summary=reason,
    )
