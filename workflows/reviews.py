"""Leaves a review that no author answers in the inbox, where a person may post it on its pull request."""

from claude_code.transcript.messages import readable
from common.errors import NotFound
from common.locks import KeyedLocks
from forges import projects
from inbox import cards
from inbox.cards import Action, Answer
from inbox.models import Card
from workflows.models import REVIEW_CARD, Attempt, WorkflowRun
from workflows.steps import Kind

MAX_REVIEW_CHARS = 20_000
POST = Action("post", "Post on the pull request")
DISMISS = Action("dismiss", "Dismiss")

_posting = KeyedLocks()


def show(run: WorkflowRun) -> bool:
    """False if the run has no such review."""
    has_author = any(step.kind == Kind.AGENT for step in run.definition.steps)
    if has_author or (review := _review_of(run)) is None:
        return False
    opening = Action("open", "Open the run", "primary", link=f"/workflows/{run.pk}")
    card = cards.show(
        kind=REVIEW_CARD,
        key=str(run.pk),
        title=f"The review {_verdict(review)}",
        summary=f"{run.project.name}: {run.title}",
        details={"text": readable(f"{run.title}, in {run.project.name}", 500), "plan": _text(review)},
        actions=[opening, *([POST] if run.options.pull_request else []), DISMISS],
    )
    cards.address(card, user_ids=run.owner_ids)
    return True


def check(card: Card, given: Answer) -> Answer:
    """Posts the review once, however many people ask. It takes a person, since its words go public."""
    if given.decision != POST.id:
        return given
    run = WorkflowRun.objects.filter(pk=int(card.key)).first()
    review = _review_of(run) if run else None
    if run is None or review is None or not (number := run.options.pull_request):
        raise NotFound("This review's run has been deleted.")
    forge = projects.require(run.project, person=run.owner)
    heading = f"Commander's review {run.pk}.{review.number}, of {review.commit}, {_verdict(review)}."
    with _posting[run.pk]:
        if not any(remark.text.startswith(heading) for remark in forge.discussion(number).remarks):
            forge.comment(number, f"{heading}\n\n{_text(review)}")
    return given


def _review_of(run: WorkflowRun) -> Attempt | None:
    judged = (Attempt.Outcome.PASSED, Attempt.Outcome.CHANGES_REQUESTED)
    return run.attempts.filter(kind=Kind.REVIEW, outcome__in=judged).last()


def _verdict(review: Attempt) -> str:
    return "approves" if review.outcome == Attempt.Outcome.PASSED else "asks for changes"


def _text(review: Attempt) -> str:
    return readable(review.comments or review.answer, MAX_REVIEW_CHARS)
