"""The card on which a run asks a person, and what each answer does."""

from django.db import transaction
from django.db.models import QuerySet

from claude_code.transcript.messages import readable
from common.errors import Conflict, Refusal
from core import audit, changes
from inbox import cards
from inbox.cards import Action, Answer
from inbox.models import Card
from workflows import controls, records, work
from workflows.models import QUESTION_CARD, WORKFLOWS_TOPIC, Attempt, WorkflowRun

Outcome = Attempt.Outcome
Question = WorkflowRun.Question

MAX_SHOWN_CHARS = 4000
APPROVE = Action("approve", "Approve", "primary")
CHANGES = Action("request_changes", "Request changes", asks="What must change")
AGAIN = Action("again", "Ask the reviewer again")
CONFIRM = Action("confirm", "I have read it: run it", "primary")
DISCARD = Action("discard", "Discard them", "primary")
KEEP = Action("keep", "Keep them")
CANCEL = Action("cancel", "Cancel the run", "danger")

WORDING: dict[str, tuple[str, str, list[Action]]] = {
    Question.FORK: (
        "Run a fork's code?",
        "The pull request comes from a fork. Its hooks, settings and set-up would run here unasked, "
        "so read commit {commit} first.",
        [CONFIRM],
    ),
    Question.APPROVAL: ("Approve this work?", "The run goes on with commit {short}.", [APPROVE, CHANGES]),
    Question.VERDICT: (
        "The reviewer gave no verdict",
        "Read its answer, and decide on commit {short}.",
        [APPROVE, CHANGES, AGAIN],
    ),
    Question.OWN_CHECK: (
        "Land work that changes its own check?",
        "A pass proves little then, so read commit {short} first.",
        [APPROVE, CHANGES],
    ),
    Question.EDITS: (
        "The work changed during its review",
        "It is no longer commit {short}. Changes that you keep are checked and reviewed again.",
        [DISCARD, KEEP],
    ),
}


def pending() -> QuerySet[Card]:
    return cards.pending().filter(kind=QUESTION_CARD)


@transaction.atomic
def ask(run: WorkflowRun, question: str, commit: str, about: str = "") -> None:
    """Has the run wait for an answer. It may be repeated, which puts back a card that has gone."""
    title, explanation, actions = WORDING[question]
    explanation = explanation.format(commit=commit, short=commit[:7])
    if run.attempts.filter(kind="check", outcome=Outcome.SKIPPED, found_commit=commit).exists():
        explanation += " It was not checked, since the project has no check command."
    waiting = {"state": WorkflowRun.State.WAITING, "detail": f"{title.rstrip('?')}: it waits for a person."}
    if (
        not records.under_way(run)
        .filter(question=run.question)
        .update(question=question, asked_commit=commit, **waiting)
    ):
        return
    said = run.attempts.exclude(answer="").exclude(kind="check").values_list("answer", flat=True).last()
    card = cards.show(
        kind=QUESTION_CARD,
        key=str(run.pk),
        title=title,
        summary=f"{run.definition.name}: {run.title}",
        details={
            "text": readable(f"{run.title} ({run.definition.name}). {explanation} {about}".strip(), 2000),
            "plan": readable(said or "", MAX_SHOWN_CHARS),
        },
        actions=[*actions, Action("open", "Open the run", link=f"/workflows/{run.pk}"), CANCEL],
    )
    cards.address(card, user_ids=run.owner_ids)
    changes.announce(WORKFLOWS_TOPIC)


def check(card: Card, given: Answer) -> Answer:
    if given.decision == CHANGES.id and not given.message.strip():
        raise Refusal("Say what must change.")
    return given


def act(actor: audit.Actor, card: Card, given: Answer) -> None:
    asking = WorkflowRun.objects.filter(pk=int(card.key), state__in=WorkflowRun.UNDER_WAY).exclude(
        question=""
    )
    run = asking.select_for_update(no_key=True).first()
    if run is None:
        raise Conflict("This no longer needs an answer: the run has gone on.", code="ALREADY_ANSWERED")
    if given.decision == CANCEL.id:
        controls.cancel(actor=actor, run=run)
        return
    controls.require_may_steer(actor, run)
    name, attempt = audit.name_of(actor), run.attempts.last()
    if run.question == Question.FORK:
        run.launch_options["confirm"] = run.asked_commit
    elif attempt and run.question == Question.EDITS:
        settled = {"commit": attempt.found_commit} if given.decision == KEEP.id else {}
        Attempt.objects.filter(pk=attempt.pk).update(decided_by=name, **settled)
    elif attempt and run.question == Question.OWN_CHECK and given.decision == APPROVE.id:
        records.note(attempt, decided_by=name)
    elif attempt:
        outcomes = {APPROVE.id: Outcome.PASSED, CHANGES.id: Outcome.CHANGES_REQUESTED, AGAIN.id: Outcome.VOID}
        detail = "The reviewer gave no verdict." if run.question == Question.VERDICT else ""
        records.close(attempt, outcomes[given.decision], detail, decided_by=name, comments=given.message)
    run.question, run.asked_commit, run.state, run.detail = "", "", WorkflowRun.State.RUNNING, ""
    run.save(update_fields=["question", "asked_commit", "state", "detail", "launch_options"])
    changes.announce(WORKFLOWS_TOPIC)


def settle_edits(run: WorkflowRun, review: Attempt) -> bool:
    """Deals with what changed during a review that did not end cleanly. False while a person must choose."""
    if review.decided_by:  # and they did not keep it
        work.restore(run, review.found_commit)
    elif (now := work.standing(run)).changed or now.head != review.found_commit:
        names = ", ".join(now.changed[:10]) + (" and more" if now.changed[10:] else "")
        about = f"These files differ: {names}." if names else f"It is now at {now.head[:7]}."
        ask(run, Question.EDITS, review.found_commit, about)
        return False
    Attempt.objects.filter(pk=review.pk).update(commit=review.found_commit)
    return True
