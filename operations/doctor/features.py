"""The checks of what people have set up, such as schedules and hosts. An unused feature says nothing."""

import dataclasses
from collections.abc import Iterator

from automation.budgets import limits, reach
from core.findings import CheckResult
from core.models import Host, Pool
from evaluations import cases
from evaluations.models import Case
from hosts import checks
from mcp.connections import store
from starters.models import Schedule, Trigger
from vault.models import Integration
from workflows import services as workflows
from worktrees.pooled import engines
from worktrees.pooled.engines.engine import EngineFailed


def run() -> Iterator[CheckResult]:
    yield from _stopped_starters()
    yield from _unrunnable_workflows()
    yield from _cases_without_projects()
    yield from _expired_connections()
    yield from _failed_integrations()
    yield from _agents_beyond_budgets()
    yield from map(_pool, Pool.objects.order_by("name"))
    for host in Host.objects.filter(phase=""):
        for finding in checks.on_own_link(host):
            yield dataclasses.replace(finding, check=f"Host {host}, {finding.check}")


def _stopped_starters() -> Iterator[CheckResult]:
    for model in (Schedule, Trigger):
        for starter in model.objects.exclude(stopped_because=""):
            page = f"{starter.kind.capitalize()}s"
            remedy = f"On the {page} page, switch it on, take it over or delete it."
            yield CheckResult(page, "warning", f"{starter} has stopped. {starter.stopped_because}", remedy)


def _unrunnable_workflows() -> Iterator[CheckResult]:
    for workflow, persona_id in workflows.unrunnable():
        detail = f"{workflow} needs the persona {persona_id}, which is disabled or deleted."
        yield CheckResult(
            "Workflows", "warning", detail, "In admin, change that step or disable the workflow."
        )


def _expired_connections() -> Iterator[CheckResult]:
    for expired in store.live().exclude(expired_because="").select_related("user"):
        remedy = f"{expired.user or 'An admin'} can connect again on the Connections page."
        yield CheckResult(
            "Connections", "warning", f"{expired} has expired. {expired.expired_because}", remedy
        )


def _cases_without_projects() -> Iterator[CheckResult]:
    lacking = list(Case.objects.filter(project=None))
    cases.find_projects(lacking)
    for name in sorted({case.project_name for case in lacking if case.project is None}):
        detail = f"No single project is named {name!r}, so evaluations leave its cases out."
        yield CheckResult("Cases", "warning", detail, "Add that project, or choose one for them in admin.")


def _agents_beyond_budgets() -> Iterator[CheckResult]:
    hookless = list(reach.agents().filter(launch__can_pause=False))
    applying = limits.of_each(hookless)
    for session in hookless:
        for limit in applying[session.pk][:1]:
            detail = f"The {limit.name} cannot pause session {session.pk}, {session.title}"
            yield CheckResult("Budgets", "warning", detail, reach.problem_of(session))


def _failed_integrations() -> Iterator[CheckResult]:
    failures = [Integration.Health.AUTH_ERROR, Integration.Health.UNREACHABLE, Integration.Health.ERROR]
    for failed in Integration.objects.filter(enabled=True, health_status__in=failures):
        detail = f"{failed} failed its last test. {failed.health_message}"
        yield CheckResult("Integrations", "warning", detail, "In admin, correct it and test it again.")


def _pool(pool: Pool) -> CheckResult:
    check = f"Pool {pool}"
    try:
        engines.of(pool).names()
    except EngineFailed as failure:
        remedy = f"Make {pool.get_engine_display()} work for the server's user, or change the pool in admin."
        return CheckResult(check, "failed", str(failure), remedy)
    return CheckResult(check, "ok", f"{pool.get_engine_display()} answers")
