"""`commander personas evaluate`: compares a persona's file, versions or models, and exits by the verdict."""

import contextlib
import json
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from time import sleep
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError

from automation.caps.verdicts import dollars
from claude_code.definitions import frontmatter
from common import home
from common.errors import Refusal
from core import audit
from core.api.errors import as_refusal
from core.models import Account, Pool
from evaluations import estimates, exchange, plans, reports, services, verdicts
from evaluations.api.serializers import EstimateSerializer, EvaluationSerializer
from evaluations.models import Evaluation, Trial
from evaluations.plans import Plan, Wanted
from personas import registry
from personas.exchange import files
from personas.models import Persona
from personas.verbs import Verb

LOOK_S = 1.0
Say = Callable[[str], None]


class Exit(IntEnum):
    """Each means what it does for `commander run`, which has no 8 or 9."""

    NOT_WORSE = 0
    INCOMPLETE = 1
    MISUSED = 2
    OVER_BUDGET = 4
    NO_SERVER = 6
    WORSE = 8
    NOT_BETTER = 9
    INTERRUPTED = 130


def _add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("persona", metavar="FILE|ID", help="a persona's .md file, or a persona's id")
    parser.add_argument(
        "--against", type=Path, metavar="FILE", help="the baseline, in place of the live persona"
    )
    parser.add_argument(
        "--versions",
        type=int,
        nargs="+",
        default=[],
        metavar="N",
        help="versions to compare, the baseline first",
    )
    parser.add_argument("--model", action="append", default=[], help="the live prompt on this model too")
    parser.add_argument(
        "--repeats", type=int, default=plans.USUAL_REPEATS, help="runs of each case and variant"
    )
    parser.add_argument("--budget", type=float, metavar="USD", help="the most to spend; required to start")
    parser.add_argument("--pool", metavar="NAME", help="run in this pool")
    parser.add_argument("--account", metavar="NAME", help="bill this account")
    parser.add_argument("--require-better", action="store_true", help="exit 9 unless the change is better")
    parser.add_argument("--dry-run", action="store_true", help="only show the estimate")
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask first, even in a terminal")
    parser.add_argument("--json", action="store_true", help="print the report, or the estimate, as JSON")


def _run(command: BaseCommand, options: dict[str, Any]) -> None:
    def say(line: str) -> None:
        """Names and reasons are other people's text."""
        shown = "".join(mark if mark.isprintable() else " " for mark in line)
        print(shown, file=sys.stderr if options["json"] else command.stdout, flush=True)

    if options["budget"] is None and not options["dry_run"]:
        raise CommandError(
            "Give a --budget in US dollars. --dry-run shows the estimate.", returncode=Exit.MISUSED
        )
    if not (options["dry_run"] or home.is_locked(settings.HOME / "server.lock")):
        raise CommandError(
            "Commander is not running. Start it with `commander serve`.", returncode=Exit.NO_SERVER
        )
    try:
        plan = _plan(options, say)
        if plan is None:
            say("The file has the baseline's prompt and model, so there is nothing to compare.")
            sys.exit(Exit.NOT_BETTER if options["require_better"] else Exit.NOT_WORSE)
        estimate = estimates.of(plan)
        _show_estimate(plan, estimate, say)
        if options["dry_run"]:
            if options["json"]:
                command.stdout.write(json.dumps(EstimateSerializer(estimate).data))
            return
        if not options["yes"] and sys.stdin.isatty() and input("Start? [y/N] ").lower() not in ("y", "yes"):
            raise CommandError("Nothing was started.")
        evaluation = services.start(plan=plan, budget_usd=options["budget"])
    except (Refusal, ValidationError, OSError) as error:
        reason = as_refusal(error) if isinstance(error, ValidationError) else error
        raise CommandError(str(reason), returncode=Exit.MISUSED) from None
    _follow(evaluation, say)
    _show_report(evaluation, say)
    if options["json"]:
        command.stdout.write(json.dumps(EvaluationSerializer(evaluation).data))
    sys.exit(exit_code(plan, evaluation, requires_better=options["require_better"]))


def _plan(options: dict[str, Any], say: Say) -> Plan | None:
    path, cases = Path(options["persona"]), None
    wanted = [Wanted(version) for version in options["versions"]]
    if options["against"]:
        wanted.insert(0, _of_file(options["against"], _read(options["against"])))
    if path.suffix or len(path.parts) > 1:
        file = _read(path)
        persona = _live(file.persona_id)
        wanted = [*(wanted or [Wanted()]), _of_file(path, file)]
        if file.values.get(exchange.SECTION.key):
            cases = exchange.parse(persona, file.values[exchange.SECTION.key])
        if ignored := _other_changes(persona, file):
            say(f"Only the prompt and the model are compared. The runs have the live {', '.join(ignored)}.")
    else:
        file, persona = None, _live(options["persona"])
        wanted = _completed(persona, wanted, has_models=bool(options["model"]))
    wanted += [Wanted(model=model) for model in options["model"]]
    if file and len({(one.prompt, one.model) for one in plans.variants_of(persona, wanted)}) == 1:
        return None
    return plans.make(
        actor=audit.COMMAND_LINE,
        persona=persona,
        wanted=wanted,
        repeats=options["repeats"],
        cases=cases,
        account=_named(Account, options["account"]),
        pool=_named(Pool, options["pool"]),
    )


def _completed(persona: Persona, named: list[Wanted], *, has_models: bool) -> list[Wanted]:
    """The live persona stands in for a side that is not named. With none named, so does its last version."""
    if has_models:
        return named or [Wanted()]
    if not named and persona.prompt_version == 1:
        raise Refusal(f"{persona} has one version. Give a file or a --model.")
    named = named or [Wanted(persona.prompt_version - 1)]
    return named if len(named) > 1 else [*named, Wanted()]


def _read(path: Path) -> files.PersonaFile:
    try:
        return files.read(str(path), frontmatter.content_of(path))
    except frontmatter.Unreadable as error:
        raise Refusal(f"{path} {error}") from None


def _live(persona_id: str) -> Persona:
    if not Persona.objects.filter(pk=persona_id).exists():
        raise Refusal(f"There is no persona {persona_id!r} here. Import the version to compare with first.")
    return registry.get(persona_id)


def _of_file(path: Path, file: files.PersonaFile) -> Wanted:
    return Wanted(prompt=file.values[registry.PROMPT], model=file.values.get("model"), label=path.name[:80])


def _other_changes(persona: Persona, file: files.PersonaFile) -> list[str]:
    live = registry.values_of(persona)
    names = {*registry.REACHES_A_LAUNCH, *live.keys() - set(registry.EDITABLE)} & file.values.keys()
    names -= {registry.PROMPT, "model", exchange.SECTION.key}
    return sorted(name for name in names if (file.values[name] or None) != (live[name] or None))


def _named(model: type[Account] | type[Pool], name: str | None) -> Any:
    if name and not model.objects.filter(name=name).exists():
        raise Refusal(f"There is no {model._meta.verbose_name} named {name!r}.")
    return model.objects.filter(name=name).first() if name else None


def _show_estimate(plan: Plan, estimate: estimates.Estimate, say: Say) -> None:
    labels = " against ".join(variant.label for variant in plan.variants)
    say(f"{plan.persona}, {labels}: {len(plan.cases)} cases × {plan.repeats} each, so {estimate.runs} runs.")
    say(f"Estimate: {dollars(estimate.cost_usd)} and {reports.duration(estimate.seconds)}. {estimate.basis}")
    for warning in estimate.warnings:
        say(f"Note: {warning}")


def _follow(evaluation: Evaluation, say: Say) -> None:
    """A job that is ended takes its evaluation with it. A restart of the server only delays it."""
    say(f"{evaluation} has started. Its report is at /admin/evaluations/evaluation/{evaluation.pk}/change/")
    told = ""
    try:
        for ending in (signal.SIGTERM, signal.SIGHUP):
            with contextlib.suppress(ValueError):  # not on the main thread
                signal.signal(ending, signal.default_int_handler)
        while not evaluation.finished_at:
            sleep(LOOK_S)
            evaluation.refresh_from_db(fields=["finished_at", "detail"])
            ended = evaluation.trials.exclude(state__in=Trial.UNFINISHED).count()
            is_served = home.is_locked(settings.HOME / "server.lock")
            detail = evaluation.detail if is_served else "It waits for the server to start again."
            if told != (news := f"{ended} of {evaluation.trials.count()} runs have ended. {detail}".strip()):
                say(told := news)
    except KeyboardInterrupt:
        services.cancel(actor=audit.COMMAND_LINE, evaluation=evaluation)
        raise CommandError(f"{evaluation} was cancelled.", returncode=Exit.INTERRUPTED) from None
    evaluation.refresh_from_db()


def _show_report(evaluation: Evaluation, say: Say) -> None:
    report = reports.of(evaluation)
    for tally in report.results:
        cost = "no known price" if tally.cost_usd is None else dollars(tally.cost_usd)
        say(
            f"{tally.variant.label}: {tally.passed} of {tally.runs} passed, {tally.left_out} left out, {cost}"
        )
    for finding in report.findings:
        say(finding)


def exit_code(plan: Plan, evaluation: Evaluation, *, requires_better: bool) -> Exit:
    """With a case that no pair of runs has judged, the lack of a verdict is no reassurance."""
    if evaluation.verdict == verdicts.WORSE:
        return Exit.WORSE
    if evaluation.verdict == verdicts.BETTER:
        return Exit.NOT_WORSE
    if evaluation.state == Evaluation.State.OVER_BUDGET:
        return Exit.OVER_BUDGET
    judged = min((comparison["cases"] for comparison in evaluation.comparisons), default=0)
    if evaluation.state != Evaluation.State.DONE or judged < len(plan.cases) + plan.cases_left_out:
        return Exit.INCOMPLETE
    return Exit.NOT_BETTER if requires_better else Exit.NOT_WORSE


VERB = Verb("run a persona's cases on a change, and exit 8 if it is worse", _add_arguments, _run)
