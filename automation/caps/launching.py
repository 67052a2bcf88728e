"""The part of a launch that lets a limit pause it, now or later."""

from datetime import timedelta

from django.utils import timezone

from automation.budgets import limits
from automation.models import Run, Task
from claude_code.hooks import hook_proof, pausing
from claude_code.launching.launch import LaunchPart
from sessions_app.launch.context import LaunchContext
from sessions_app.models import Session


def part(context: LaunchContext, others: LaunchPart) -> LaunchPart:
    """Only a limit switches on hooks that the user's settings have switched off."""
    if limits.of(context.session):
        return pausing.launch_part(context.scripts, _time_left_s(context.session))
    config = context.config
    if config.managed.hook_blocker or (config.disables_hooks and not hook_proof.is_needed(others)):
        return LaunchPart()
    return pausing.dormant_part(context.scripts, _time_left_s(context.session))


def _time_left_s(session: Session) -> float | None:
    """Until the timeout of the session's run or task, or of an ancestor's."""
    line, now = [session.pk, *session.ancestor_ids], timezone.now()
    runs = Run.objects.filter(session__in=line, unattended=True, finished_at=None).exclude(deadline=None)
    tasks = Task.objects.filter(session__in=line, finished_at=None).exclude(timeout_s=None)
    deadlines = [run.deadline for run in runs if run.deadline]
    # A task gets its deadline only once it has launched.
    deadlines += [task.deadline or now + timedelta(seconds=task.timeout_s or 0) for task in tasks]
    return (min(deadlines) - now).total_seconds() if deadlines else None
