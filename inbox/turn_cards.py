"""The card of a turn that failed and paused its queue: try again, try another model, or go on."""

from django.db import transaction
from django.db.models import QuerySet
from rest_framework.exceptions import ValidationError

from claude_code.transcript.failures import Cause
from common.errors import Conflict, Refusal
from core import audit, roles
from inbox import cards
from inbox.cards import Action, Answer
from inbox.models import Card
from sessions_app import locks, services, unread
from sessions_app.api.serializers.sessions import SessionFieldsSerializer
from sessions_app.launch import ending
from sessions_app.launch.context import LaunchOptions
from sessions_app.launch.start import launch
from sessions_app.models import LaunchMode, Session, Turn
from sessions_app.queue import pausing, prompt_queue

KIND = "failed_turn"
RETRY = Action("retry", "Try again", "primary")
OTHER_MODEL = Action("model", "Try another model", asks="The model's name, such as sonnet")
GO_ON = Action("go_on", "Skip it and go on")


def paused_sessions() -> QuerySet[Session]:
    running = Session.objects.filter(status=Session.Status.RUNNING, is_evaluation=False)
    return running.filter(paused_after__outcome=Turn.Outcome.FAILED)


def show(session: Session) -> None:
    """A failed turn gets one card a launch, even if that has been answered a moment ago."""
    turn = session.paused_after
    if turn is None or Card.objects.filter(kind=KIND, key=turn.pk, launch=session.last_launch).exists():
        return
    can_switch = turn.cause in (Cause.MODEL, Cause.LIMIT) and not session.is_attached
    cards.show(
        kind=KIND,
        key=str(turn.pk),
        session=session,
        title="A turn failed",
        summary=turn.error,
        details={"text": turn.error},
        actions=[RETRY, *([OTHER_MODEL] if can_switch else []), GO_ON],
    )


def check(card: Card, given: Answer) -> Answer:
    if given.decision != OTHER_MODEL.id:
        return given
    fields = SessionFieldsSerializer(data={"model_override": given.message})
    try:
        fields.is_valid(raise_exception=True)
    except ValidationError:
        raise Refusal("This is not a model's name. Give one such as sonnet.") from None
    if not fields.validated_data["model_override"]:
        raise Refusal("Give the name of the model to try, such as sonnet.")
    return Answer(OTHER_MODEL.id, fields.validated_data["model_override"])


def act(actor: audit.Actor, card: Card, given: Answer) -> None:
    still_paused = paused_sessions().filter(pk=card.session_id or 0, paused_after=int(card.key))
    session = still_paused.select_for_update(of=["self"], no_key=True).first()
    if session is None:
        raise Conflict("This no longer needs an answer: the queue has gone on.", code="ALREADY_ANSWERED")
    unread.mark_read_by_name(audit.name_of(actor), session, int(card.key))
    if given.decision == GO_ON.id:
        pausing.lift(session)
    elif given.decision == RETRY.id:
        prompt_queue.go_on(session, repeats_prompt=True)
    else:
        roles.require(actor, roles.REJOIN, "resume a conversation")
        transaction.on_commit(lambda: _resume_on(actor, session.pk, given.message))


def _resume_on(actor: audit.Actor, session_id: int, model: str) -> None:
    """The CLI's /model would also change the account's own settings, so the session is resumed instead."""
    with locks.holding(session_id) as session:
        ending.stop(actor=actor, session_id=session_id)
        services.change(actor=actor, session_id=session_id, model_override=model)
        prompt_queue.go_on(session, repeats_prompt=True)
        launch(actor=actor, session_id=session_id, options=LaunchOptions(mode=LaunchMode.FULL))
