"""A persona's step: its session, its prompt, its turn, and what came of that."""

import contextlib
import dataclasses

from django.db import transaction
from django.db.models import QuerySet, Sum

from accounts_app import stalls
from automation import denials, facts, meters, progress, unattended
from automation.delegation import verdicts
from automation.delegation.models import Verdict
from automation.progress import Progress
from common.errors import Conflict, NotFound
from personas.models import Persona
from review.checks import services as checks
from sessions_app import family, locks, services
from sessions_app.launch import ending
from sessions_app.launch.start import launch
from sessions_app.models import Baseline, Launch, LaunchMode, QueuedPrompt, Session, Turn
from sessions_app.queue import prompt_queue
from usage.live import Spend
from workflows import briefs, permissions, questions, records, work
from workflows.models import Attempt, WorkflowRun
from workflows.steps import Kind

Outcome = Attempt.Outcome
State = WorkflowRun.State

ACTOR = "(workflow)"


def sessions_of(run: WorkflowRun) -> QuerySet[Session]:
    return Session.objects.filter(pk__in=run.attempts.exclude(session_id=None).values("session_id"))


def advance(run: WorkflowRun, attempt: Attempt) -> None:
    if attempt.session_id is None:
        _assign(run, attempt)
    session_id = attempt.session_id or 0
    try:
        if attempt.is_launched or _launch(run, attempt):
            _follow(run, attempt)
    except locks.Busy:  # a launch or a stop, which announces its end
        pass
    except NotFound:
        if Session.objects.filter(pk=session_id).exists():
            raise
        records.close(attempt, Outcome.INTERRUPTED, "Its session was deleted.", commit="")


def _assign(run: WorkflowRun, attempt: Attempt) -> None:
    """Gives the attempt its step's conversation with a new prompt, or else a new session."""
    session = _earlier_session(run, attempt)
    text = briefs.for_agent(run, attempt, is_new=False) if session else ""
    with transaction.atomic():
        if session:
            session.prompts.filter(pk__in=run.attempts.values("prompt"), state="queued").delete()
            reviews = run.attempts.filter(number=attempt.cause or 0, outcome=Outcome.CHANGES_REQUESTED)
            is_review = attempt.kind != Kind.REVIEW and reviews.exists()
            prompt = prompt_queue.enqueue(actor=ACTOR, session=session, text=text, is_review=is_review)
            earlier = run.attempts.filter(session_id=session.pk).values_list("prompt_version", flat=True)
            version = earlier.last()
        else:
            session, prompt = _create(run, attempt), None
            version = session.persona.prompt_version if session.persona else None
        if not records.note(attempt, session_id=session.pk, prompt=prompt, prompt_version=version):
            raise Conflict("The step has ended meanwhile.")
        if prompt and run.attempts.filter(number=attempt.cause or 0, outcome=Outcome.FAILED_CHECK).exists():
            checks.note_sent(worktree=work.of(run), prompt=prompt)


def _earlier_session(run: WorkflowRun, attempt: Attempt) -> Session | None:
    """The step's own, unless it never got its task or could not be resumed the last time."""
    last = run.attempts.filter(position=attempt.position).exclude(session_id=None).last()
    if last is None or (last.outcome == Outcome.FAILED and not last.is_launched):
        return None
    briefed = Session.objects.filter(prompts__kind=QueuedPrompt.Kind.BOOT, prompts__state="confirmed")
    return briefed.filter(pk=last.session_id or 0).first()


def _create(run: WorkflowRun, attempt: Attempt) -> Session:
    persona = Persona.objects.filter(pk=attempt.persona_id).first()
    if persona is None:
        raise Conflict(f"The persona {attempt.persona_id} has been deleted. Ask an admin to add it again.")
    session = services.create(
        actor=run.actor,
        project=run.project,
        persona=persona,
        account=run.account,
        title=f"{persona.name}: {run.title}"[:200],
        shared_budget=run.budget,
        gives_verdict=attempt.kind == Kind.REVIEW,
        cc_config=permissions.session_layer(run),
    )
    worktree, steps = work.of(run), run.definition.steps
    authors = [index for index, step in enumerate(steps) if step.is_author]
    authors += [index for index, step in enumerate(steps) if step.kind == Kind.AGENT]
    Baseline.objects.create(
        session=session,
        worktree=worktree,
        folder=str(worktree.cwd),
        commit=worktree.base_commit,
        is_handed_over=authors[:1] != [attempt.position],
    )
    return session


def _launch(run: WorkflowRun, attempt: Attempt) -> bool:
    """Launches, unless a server that then died has done so. False while a launch is still unsettled."""
    with locks.holding(attempt.session_id or 0, wait=False) as session:
        if session.launches.filter(state=Launch.State.PREPARING).exists():
            return False
        prompt = _prompt_of(attempt, session)
        has_run = session.is_running or (prompt is not None and prompt.state != QueuedPrompt.State.QUEUED)
    if not has_run:
        options = permissions.options_for(run, attempt.kind, session)
        if attempt.prompt_id:
            options = dataclasses.replace(options, mode=LaunchMode.FULL)
        else:
            options = dataclasses.replace(options, task=briefs.for_agent(run, attempt, is_new=True))
        launch(actor=run.actor, session_id=session.pk, options=options)
        session.refresh_from_db()
    prompt = _prompt_of(attempt, session)
    return records.note(attempt, is_launched=True, prompt=prompt, launch_id=session.launch_id)


def _prompt_of(attempt: Attempt, session: Session) -> QueuedPrompt | None:
    if attempt.prompt_id:
        return session.prompts.filter(pk=attempt.prompt_id).first()
    return session.prompts.filter(kind=QueuedPrompt.Kind.BOOT).last()


def _follow(run: WorkflowRun, attempt: Attempt) -> None:
    """The agent stops before its work is read, so that nothing which it has started changes that."""
    with locks.holding(attempt.session_id or 0, wait=False) as session:
        if session.is_preparing():
            return
        seen = _handed_back(session) if attempt.was_taken_over else _progress(attempt, session)
        if not seen.is_final:
            _show(run, attempt, session, seen)
            return
        if not records.under_way(run).filter(is_taken_over=False).exists():
            return
        if session.is_running:
            meters.of(session).read_after_turn(session)
    ending.stop_with_children(actor=ACTOR, session_id=session.pk)
    cost = final_cost(attempt, session)
    records.note(attempt, answer=seen.answer, cost_usd=cost, denied=_denied(run, attempt, session))
    if attempt.kind == Kind.REVIEW:
        _conclude_review(run, attempt, seen)
    else:
        _conclude_work(run, attempt, session, seen)


def _denied(run: WorkflowRun, attempt: Attempt, session: Session) -> list[unattended.Denial]:
    """What Commander has denied, and what the CLI has by itself since the step's last attempt."""
    own = run.attempts.filter(session_id=session.pk).values_list("denied", flat=True)
    known = [denial for denied in own for denial in denied]
    unasked = [denial for denial in denials.unasked(session, by_hooks_too=False) if denial not in known]
    return unattended.joined(own.get(pk=attempt.pk), unasked)


def _progress(attempt: Attempt, session: Session) -> Progress:
    is_stalled = stalls.current().filter(session=session).exists()
    return progress.of(dataclasses.replace(facts.of(attempt, session), outwaits_account=is_stalled))


def _handed_back(session: Session) -> Progress:
    """A step that a person has led is done once its agent is at rest, even after their Esc."""
    has_more = not session.is_queue_paused and session.prompts.filter(state__in=QueuedPrompt.UNSENT).exists()
    if session.is_running and session.activity == Session.Activity.WAITING:
        return Progress(State.WAITING, f"It needs a person: {session.waiting_for}.")
    if session.is_running and (has_more or session.activity != Session.Activity.IDLE):
        return Progress(State.RUNNING)
    turn = Turn.objects.filter(session=session).last() or Turn()
    if turn.outcome == Turn.Outcome.FAILED:
        return Progress(State.FAILED, turn.error, turn.answer)
    return Progress(State.DONE, "", turn.answer)


def _show(run: WorkflowRun, attempt: Attempt, session: Session, seen: Progress) -> None:
    records.report(run, seen.state, seen.detail)
    news: dict[str, object] = {"cost_usd": _cost(attempt, meters.of(session).read(session))}
    if session.is_running:  # a move to another account resumes it
        news["launch_id"] = session.launch_id
    if any(getattr(attempt, name) != value for name, value in news.items()):
        records.note(attempt, **news)


def final_cost(attempt: Attempt, session: Session) -> float | None:
    return _cost(attempt, meters.of(session).read_at_end(session)) if session.launch_id else 0.0


def _cost(attempt: Attempt, own: Spend) -> float | None:
    """What the session and its children have spent since its step's last attempt."""
    children = Session.objects.filter(pk__in=family.descendant_ids(attempt.session_id or 0))
    spends = [own, *map(meters.spend_of, children.exclude(launch=None))]
    if any(spend.unpriced_models for spend in spends):
        return None
    earlier = Attempt.objects.filter(session_id=attempt.session_id, number__lt=attempt.number)
    before = earlier.aggregate(usd=Sum("cost_usd"))["usd"] or 0.0
    return round(max(sum(spend.usd for spend in spends) - before, 0.0), 6)


def _conclude_work(run: WorkflowRun, attempt: Attempt, session: Session, seen: Progress) -> None:
    if seen.state != State.DONE:
        records.close(attempt, _bad_outcome(seen), seen.detail, commit="")
        return
    message = briefs.commit_message(run, attempt)
    head = work.commit(run, actor=run.actor, session=session, message=message).head
    if attempt.denied and head == attempt.found_commit and not attempt.was_taken_over:
        detail = "It changed nothing, and was denied what it asked for. Allow that with a project's rule."
        records.close(attempt, Outcome.DENIED, detail)
    else:
        records.close(attempt, Outcome.PASSED, commit=head)


def _conclude_review(run: WorkflowRun, attempt: Attempt, seen: Progress) -> None:
    verdict, now = _verdict_of(attempt), work.standing(run)
    comments = verdict.comments if verdict else ""
    if now.changed or now.head != attempt.found_commit:
        detail = "The work changed during the review, so its verdict does not count."
        # With no commit, the engine asks a person about the changes.
        known = attempt.found_commit if attempt.was_taken_over else ""
        records.close(attempt, Outcome.VOID, detail, commit=known, comments=comments)
    elif seen.state != State.DONE:
        records.close(attempt, _bad_outcome(seen), seen.detail)
    elif verdict is None:
        questions.ask(run, WorkflowRun.Question.VERDICT, attempt.found_commit)
    else:
        outcome = Outcome.PASSED if verdict.is_approval else Outcome.CHANGES_REQUESTED
        records.close(attempt, outcome, comments=comments)


def _verdict_of(attempt: Attempt) -> Verdict | None:
    if attempt.was_taken_over:
        return Verdict.objects.filter(
            session=attempt.session_id or 0, created_at__gte=attempt.started_at
        ).last()
    return verdicts.of_prompt(attempt.prompt_id)


def _bad_outcome(seen: Progress) -> str:
    return Outcome.FAILED if seen.state == State.FAILED else Outcome.INTERRUPTED


def stop_all(run: WorkflowRun) -> None:
    """A stop that has to wait for a host is stored, and is carried out when the host is back."""
    for session_id in sessions_of(run).filter(pk__in=Session.in_use()).values_list("pk", flat=True):
        with contextlib.suppress(NotFound, ending.StopWaits):
            ending.stop_with_children(actor=ACTOR, session_id=session_id)
