"""Cases, plans and adoption, on the database alone."""

import functools

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from common import home
from common.errors import Refusal
from core import nodes
from core.models import Project
from evaluations import command_line, landed_work, reports, services
from evaluations.models import Case, Evaluation, Trial
from evaluations.running import records
from hosts import returning
from landing.models import Landing
from node.steps.folders import JobFolder
from operations.doctor import features
from operations.purge import places
from operations.purge.scope import Scope
from personas import factory, registry
from personas.exchange import files, importing
from personas.governance import publishing
from personas.models import Persona
from tests.support import repositories
from worktrees.models import Checkout, Worktree

CASES, EVALUATIONS = "/api/personas/developer/cases", "/api/personas/developer/evaluations"
PLAN = {"variants": [{"version": 1}, {"prompt": "Be brief."}], "repeats": 1, "budget_usd": 2}


@pytest.fixture
def add_case(admin, project):
    def add(**fields):
        body = {"project_id": project.pk, "base": "main", "task": "Add the till", "check_command": "true"}
        return admin.post(CASES, body | fields, format="json")

    return add


def add_six(add_case):
    """Six cases, as a verdict needs. Only the first asks git."""
    case = Case.objects.get(pk=add_case().data["id"])
    for number in range(5):
        case.pk, case.name = None, f"Copy {number}"
        case.save()


def decide(evaluation, passing):
    evaluation.trials.update(state="failed", cost_usd=0.25, seconds=60)
    evaluation.trials.filter(variant_index=passing).update(state="passed")
    records.finish(evaluation, "done")


@pytest.fixture
def started(admin, add_case):
    add_six(add_case)
    return lambda **plan: Evaluation.objects.get(
        pk=admin.post(EVALUATIONS, PLAN | plan, format="json").data["id"]
    )


def take_in(text):
    return importing.run(actor="test", incoming=[("developer.md", text.encode())], preview=False)[0]


@pytest.mark.parametrize(
    "fields",
    [
        {"base": "nowhere"},
        {"check_command": " "},
        {"hidden_files": {"../x": ""}},
        {"hidden_files": {".git/hooks/x": ""}},
        {"hidden_files": {"big": "x" * 100_001}},
        {"hidden_paths": ["README.md"]},
        {"hidden_paths": ["nothing"], "hidden_commit": "main"},
        {"colour": "red"},
    ],
)
def test_a_bad_case_is_refused(add_case, fields):
    assert (add_case(**fields).status_code, Case.objects.count()) == (400, 0)


def test_cases_travel_with_the_persona_and_outlive_a_missing_project(admin, add_case, project):
    add_case(hidden_files={"t.sh": "---\n\ttrue\n"}, hidden_commit="main", hidden_paths=["README.md"])
    persona = registry.get("developer")
    exported = files.render(persona)
    assert repositories.git(project.path, "rev-parse", "main") in exported
    assert project.path not in exported
    Case.objects.all().delete()
    Project.objects.update(name="another")

    quoted = exported.replace(f"{files.FORMAT_KEY}: 1\n", f"{files.FORMAT_KEY}: '1'\n")
    assert quoted != exported
    assert "named 'shop'" in take_in(quoted).notes[0]
    assert files.render(persona) == exported
    assert admin.post(EVALUATIONS, PLAN, format="json").data["code"] == "NO_CASES"
    Project.objects.update(name="shop")
    assert admin.post(f"{EVALUATIONS}/estimate", PLAN, format="json").data["runs"] == 2
    assert registry.get("developer").recipe_changed_at == persona.recipe_changed_at


def test_only_a_file_that_lists_cases_replaces_them_and_none_is_published(add_case):
    without = files.render(registry.get("developer"))
    add_case()
    take_in(without)
    factory.reset(actor="test", persona_id="developer")
    assert Case.objects.count() == 1
    assert "cases" not in publishing._described(registry.get("developer"))
    with pytest.raises(Refusal, match="Case 1: base must be text"):
        take_in(without.replace("id: developer\n", "id: developer\ncases: [{base: 12}]\n"))
    take_in(without.replace("id: developer\n", "id: developer\ncases: []\n"))
    assert Case.objects.count() == 0


@pytest.mark.parametrize("is_queued", [True, False])
def test_landed_work_offers_its_start_its_tests_and_the_checks_scripts(project, tmp_path, is_queued):
    folder = tmp_path / "shop"
    repositories.commit(folder, {"Makefile": "test:\n\tsh lint.sh; python till.py", "lint.sh": "true"})
    project.check_command = "make test"
    base = repositories.git(folder, "rev-parse", "HEAD")
    repositories.commit(
        folder, dict.fromkeys(["till.py", "latest.py", "tests/till.py", "ui/till.spec.ts"], "x")
    )
    end = repositories.git(folder, "rev-parse", "HEAD")
    landed = {"landed_commit": end, "landed_within": end, "base_commit": "gone" if is_queued else base}
    worktree = Worktree.objects.create(project=project, name="till", **landed)
    if is_queued:
        Landing.objects.create(worktree=worktree, commit=end, state="landed", onto=base, result=end)

    draft = landed_work.draft(worktree)

    assert (draft["base"], draft["hidden_commit"]) == (base, end)
    assert draft["hidden_paths"] == ["Makefile", "lint.sh", "tests/till.py", "ui/till.spec.ts"]


@pytest.mark.parametrize(
    "change",
    [
        {"budget_usd": 0},
        {"budget_usd": None},
        {"variants": [{"version": 1}]},
        {"variants": [{}, {"version": 9}]},
        {"variants": [{}, {"model": "--help"}]},
        {"variants": [{}, {"promt": "x"}]},
        {"versions": [1, 1]},
        {"repeats": 11},
    ],
)
def test_a_bad_plan_starts_nothing(admin, add_case, change):
    add_case()
    assert admin.post(EVALUATIONS, PLAN | change, format="json").status_code == 400
    assert not Evaluation.objects.exists()


def test_the_estimate_says_what_it_rests_on(admin, started):
    def estimate(**plan):
        return admin.post(f"{EVALUATIONS}/estimate", PLAN | plan, format="json").data

    assert "guess" in estimate()["basis"]
    assert estimate()["warnings"] == []
    assert "need at least 7, and this has 6" in estimate(variants=[{}, {}, {}])["warnings"][0]
    decide(started(), passing=1)
    assert estimate(repeats=2)["cost_usd"] == 6
    assert "12 runs" in estimate()["basis"]


def test_start_works_once_and_only_for_the_plan_that_was_estimated(admin, add_case):
    add_case()
    page = "/admin/evaluations/evaluation/add/?persona=developer"
    post = functools.partial(admin.post, page, format="multipart")
    shown = post({"_from_editor": 1, "text": "Be brief."}).context
    form = {name: value for name, value in shown["form"].data.items() if value is not None}
    form |= {"estimated": shown["estimated"], "_start": 1}
    assert b"nothing was started" in post(form | {"repeats": 9}).content
    assert post(form).url == post(form).url
    assert Evaluation.objects.get().definition.variants[1].prompt == "Be brief."


@pytest.mark.parametrize(
    ("meanwhile", "code"),
    [
        (
            lambda: registry.change(actor="x", persona_id="developer", values={"current_prompt": "Mine."}),
            "STALE",
        ),
        (lambda: Persona.objects.update(source="governed"), "GOVERNED"),
        (lambda: services.adopt(actor="x", evaluation=Evaluation.objects.get()), "ALREADY_ADOPTED"),
        (lambda: Evaluation.objects.update(winner=None, comparisons=[]), "NO_WINNER"),
    ],
)
def test_adopting_is_refused(admin, started, meanwhile, code):
    decide(evaluation := started(), passing=1)
    meanwhile()
    before = registry.get("developer").prompt_version
    assert admin.post(f"/api/evaluations/{evaluation.pk}/adopt", {}, format="json").data["code"] == code
    assert registry.get("developer").prompt_version == before


def test_a_winning_model_gets_a_version_too(started):
    decide(evaluation := started(variants=[{}, {"model": "haiku"}]), passing=1)
    persona = services.adopt(actor="ann", evaluation=evaluation)
    assert (persona.model, persona.prompt_version) == ("haiku", 2)
    assert persona.history.first().note.startswith(f"Evaluation {evaluation.pk}: v1 on haiku")


def test_an_earlier_try_cannot_store_an_outcome_and_the_third_loss_leaves_the_run_out(
    started, project, caplog
):
    row, tries = Trial.objects.filter(pk=started().trials.first().pk), []
    for _ in range(3):
        row.update(state="working", checkout=Checkout.objects.create(project=project, slot=0))
        for earlier in tries:
            records.conclude(earlier, passed=True, detail="", output="")
        tries.append(row.get())
        records.lose(row.get(), "An outage.")
    assert (row.get().state, row.get().lost_tries) == ("left_out", 3)
    assert caplog.text.count("was lost: 'An outage.'") == 3


def test_a_server_that_starts_keeps_a_runs_check(project, settings, tmp_path):
    settings.HOME = tmp_path
    job = Checkout.objects.create(project=project, slot=0).job.hex
    for name in (job, "0" * 32):
        JobFolder(tmp_path, name).path.mkdir(parents=True)
    returning.end_unwanted_steps(None, nodes.local())
    assert nodes.local().steps.jobs() == [job]


def test_what_an_evaluation_uses_cannot_be_deleted_and_a_restored_copy_does_not_run_it(
    admin, started, project
):
    evaluation = started()
    for path in (f"/api/projects/{project.pk}", f"/api/evaluations/{evaluation.pk}"):
        assert admin.delete(path).data["code"] == "IN_USE"
    services.stop_restored()
    assert admin.delete(f"/api/projects/{project.pk}").status_code == 204
    assert (
        admin.get(f"/admin/evaluations/evaluation/{evaluation.pk}/change/").context["outcome"] == "Cancelled"
    )


@pytest.mark.parametrize(("passing", "code"), [(0, 8), (1, 0), (9, 0), (None, 4)])
def test_the_command_exits_by_the_verdict(add_case, settings, tmp_path, monkeypatch, passing, code):
    def serve(seconds):
        evaluation = Evaluation.objects.get()
        if passing is None:
            records.finish(evaluation, "over_budget", "Spent.")
        else:
            decide(evaluation, passing)

    add_six(add_case)
    file = tmp_path / "developer.md"
    file.write_text(f"{files.render(registry.get('developer'))}Be brief.\n")
    arguments = ("personas", "evaluate", str(file), "--budget=1", "--yes")
    monkeypatch.setattr(command_line, "sleep", serve)
    monkeypatch.setattr(command_line.signal, "signal", lambda *arguments: None)
    with pytest.raises(CommandError) as unserved:
        call_command(*arguments)
    with home.locked(settings.HOME / "server.lock"), pytest.raises(SystemExit) as ended:
        call_command(*arguments)
    assert (unserved.value.returncode, ended.value.code) == (6, code)


@pytest.mark.parametrize("target", ["nobody", "missing.md", "developer"])
def test_the_command_exits_2_for_bad_input(seeded, target):
    with pytest.raises(CommandError) as refused:
        call_command("personas", "evaluate", target, "--dry-run")
    assert refused.value.returncode == 2


def test_the_report_says_when_one_variant_lost_far_more_tries(started):
    decide(evaluation := started(), passing=1)
    evaluation.refresh_from_db()
    evaluation.trials.filter(variant_index=1).update(lost_tries=1)
    assert "New text lost 6 tries, and another variant 0" in reports.of(evaluation).findings[1]
    evaluation.trials.update(lost_tries=1)
    assert len(reports.of(evaluation).findings) == 1


def test_a_purge_takes_a_runs_words_and_keeps_its_outcome(started):
    decide(evaluation := started(), passing=1)
    evaluation.trials.update(detail="axolotl", patch="axolotl", output="axolotl", denied=["axolotl"])
    purged = evaluation.trials.filter(case_index=0, variant_index=1)
    purged.update(claude_session_id="one")

    for place in places.WITH_WORDS:
        if "evaluation_trials" in place.columns:
            place.erase(Scope("one", timezone.now(), False, [], set(), set(), set()))

    assert "axolotl" not in str(purged.values().get())
    assert (purged.get().state, evaluation.trials.filter(patch="axolotl").count()) == ("passed", 11)


def test_doctor_names_the_project_that_cases_lack(add_case):
    add_case()
    Case.objects.update(project=None)
    assert list(features._cases_without_projects()) == []
    Project.objects.update(name="another")
    assert ["'shop'" in found.detail for found in features._cases_without_projects()] == [True]
