"""Works out what an evaluation would run, and refuses one that could not."""

import dataclasses
import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils.text import normalize_newlines

from common.errors import Conflict, Refusal
from core import accounts, audit, nodes
from core.models import Account, Host, Pool, Project
from evaluations import cases as case_services
from evaluations import verdicts
from evaluations.definitions import CaseCopy, Variant
from evaluations.models import Case
from node.wire.data import HOST_FAILURES
from personas import validators
from personas.models import Persona
from worktrees.pooled import borrowing

MAX_VARIANTS, MAX_REPEATS, MAX_RUNS = 6, 10, 1000
USUAL_REPEATS = 3
NO_CASES = "{} has no cases. Press Save as a case on work that has landed, or add one in admin."


@dataclass(frozen=True)
class Wanted:
    """A variant as it is asked for. What it leaves out is the live persona's."""

    version: int | None = None
    prompt: str | None = None
    model: str | None = None
    label: str = ""


@dataclass(frozen=True)
class Plan:
    actor: audit.Actor
    persona: Persona
    variants: list[Variant]
    cases: list[CaseCopy]
    repeats: int
    account: Account | None
    pool: Pool | None
    warnings: list[str]
    cases_left_out: int = 0

    @property
    def runs(self) -> int:
        return len(self.variants) * len(self.cases) * self.repeats

    @property
    def owner(self) -> User | None:
        return self.actor if isinstance(self.actor, User) else None


def make(
    *,
    actor: audit.Actor,
    persona: Persona,
    wanted: Sequence[Wanted],
    repeats: int = USUAL_REPEATS,
    cases: Sequence[Case] | None = None,
    account: Account | None = None,
    pool: Pool | None = None,
) -> Plan:
    """Without `cases` it takes all of the persona's. It asks their hosts, so call it in no transaction."""
    if not 2 <= len(wanted) <= MAX_VARIANTS:
        raise Refusal(f"An evaluation compares 2 to {MAX_VARIANTS} variants, and this has {len(wanted)}.")
    if not 1 <= repeats <= MAX_REPEATS:
        raise Refusal(f"Each case is repeated 1 to {MAX_REPEATS} times.")
    cases = list(persona.cases.select_related("project__host") if cases is None else cases)
    if not cases:
        raise Conflict(NO_CASES.format(persona), code="NO_CASES")
    if (runs := len(wanted) * len(cases) * repeats) > MAX_RUNS:
        raise Refusal(f"This would be {runs} runs, and the limit is {MAX_RUNS}. Take fewer repeats or cases.")
    if persona.requires_pool and pool is None:
        raise Conflict(f"The persona {persona} runs only in a pool. Choose one.", code="POOL_REQUIRED")
    if account:
        accounts.require_usable(account, actor)
    plan = Plan(actor, persona, variants_of(persona, wanted), [], repeats, account, pool, [])
    return _with_cases(plan, cases)


def variants_of(persona: Persona, wanted: Sequence[Wanted]) -> list[Variant]:
    variants = [_variant(persona, one) for one in wanted]
    if len({variant.model for variant in variants}) > 1:
        labels = [f"{variant.label} on {variant.model or 'the default model'}" for variant in variants]
    else:
        labels = [variant.label for variant in variants]
    counts = Counter(labels)
    return [
        dataclasses.replace(variant, label=label if counts[label] == 1 else f"{label} ({letter})")
        for variant, label, letter in zip(variants, labels, "ABCDEF", strict=False)
    ]


def _variant(persona: Persona, wanted: Wanted) -> Variant:
    model = wanted.model if wanted.model is not None else persona.model
    Persona._meta.get_field("model").run_validators(model)
    if wanted.prompt is not None:
        if wanted.version is not None:
            raise Refusal("A variant has a version or a prompt, and not both.")
        prompt = normalize_newlines(wanted.prompt)
        validators.prompt(prompt)
        if prompt != persona.current_prompt:
            return Variant(wanted.label or "New text", prompt, model)
    number = persona.prompt_version if wanted.version is None else wanted.version
    if not (
        0 < number <= persona.prompt_version and (saved := persona.history.filter(version=number).first())
    ):
        raise Refusal(f"{persona} has no version {number}. It has 1 to {persona.prompt_version}.")
    return Variant(f"v{number}", saved.prompt, model, number)


def _with_cases(plan: Plan, cases: list[Case]) -> Plan:
    case_services.find_projects(cases)
    of_projects = {one: _project_problem(plan, one) for one in {case.project for case in cases} if one}
    usable, left_out, commit_problem = [], [], functools.cache(_commit_problem)
    for case in cases:
        if case.project is None:
            problem = f"No single project here is named {case.project_name!r}."
        else:
            problem = of_projects[case.project] or commit_problem(case.project, case.base, case.hidden_commit)
        if problem:
            left_out.append(f"The case “{case}” is left out. {problem}")
        else:
            usable.append(case.copy())
    if not usable:
        raise Conflict(f"No case can run. {left_out[0]}", code="NO_CASES")
    away = {str(one.host) for one in of_projects if one.host and one.host.state == Host.State.OFFLINE}
    waits = [f"The host {name} is offline, so its cases will wait for it." for name in sorted(away)]
    plan = dataclasses.replace(plan, cases=usable, cases_left_out=len(left_out))
    return dataclasses.replace(plan, warnings=[*_too_few(plan), *left_out, *waits, *_omissions(plan.persona)])


def _project_problem(plan: Plan, project: Project) -> str:
    node = nodes.of(project.host_id)
    try:
        account = plan.account or accounts.default_for(plan.owner, project.host_id)
        if plan.pool:
            borrowing.require_token(account)
            return ""
        if account.host_id != project.host_id:
            return f"The account {account} is on another machine than {project}."
        if problem := node.shell.sandbox_problem():
            return f"An evaluation needs the sandbox or a pool. {problem}"
        node.checks.require_confinement()
    except HOST_FAILURES:
        return ""
    except Refusal as refusal:
        return str(refusal)
    return ""


def _commit_problem(project: Project, *commits: str) -> str:
    checkouts = nodes.of(project.host_id).checkouts
    try:
        for commit in filter(None, commits):
            checkouts.pin(project.path, commit)
    except HOST_FAILURES:
        return ""
    except Refusal as refusal:
        return str(refusal)
    return ""


def _too_few(plan: Plan) -> list[str]:
    needed = verdicts.cases_needed(len(plan.variants))
    if len(plan.cases) >= needed:
        return []
    return [
        f"There are too few cases for any verdict: {len(plan.variants)} variants need at least {needed}, "
        f"and this has {len(plan.cases)}. More repeats do not make up for that. You still get the report."
    ]


def _omissions(persona: Persona) -> list[str]:
    if not (persona.commander_tools or persona.mcp_bindings.exists()):
        return []
    return ["The runs go without MCP servers and Commander's tools, through which they could push."]
