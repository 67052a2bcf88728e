"""Workflows and their runs on the database alone: the API, admin, files, deletions and purges."""

import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db.models import Q

from core import deletion, roles
from core.models import Host, Project
from inbox import cards
from landing.models import Landing
from personas.exchange import importing
from personas.models import Persona
from tests.support import repositories
from tests.workflows.running import APPROVE, CHECK, DEVELOPER, LAND, PULL_REQUEST, REVIEWER
from workflows import actions, engine, exchange, purging, questions, records, runs, services, work
from workflows.models import Workflow, WorkflowRun
from workflows.monitor import WorkflowMonitor
from workflows.options import MAX_RUNNING_WORKFLOWS
from worktrees.models import Worktree

BODY = {"id": "ship", "name": "Ship", "steps": [DEVELOPER, CHECK, REVIEWER, APPROVE, LAND], "max_rounds": 2}


def post(client, path, body=None, **options):
    return client.post(f"/api{path}", body or {}, format="json", **options)


def start(actor, project, **fields):
    workflow = Workflow.objects.get(pk="build-check-review")
    return runs.start(actor=actor, workflow=workflow, project=project, task="Add the till", **fields)


def test_an_admin_keeps_workflows_and_an_operator_runs_them(admin, client_as, project):
    operator = client_as("operator")
    assert post(operator, "/workflows", BODY).status_code == 403
    assert BODY.items() <= post(admin, "/workflows", BODY).json().items()
    assert post(admin, "/workflows", BODY).status_code == 409

    asked = {"project_id": project.pk, "task": "Add the till", "budget_usd": 3}
    run, again = (
        post(operator, "/workflows/ship/runs", asked, HTTP_IDEMPOTENCY_KEY="k").json() for _ in "12"
    )
    assert run["id"] == again["id"]
    assert (run["state"], run["worktree_id"], run["cost_usd"], run["budget_usd"]) == ("queued", None, 0, 3)

    assert admin.delete("/api/workflows/build-check-review").status_code == 409
    assert admin.delete("/api/workflows/ship").status_code == 204
    kept = operator.get(f"/api/workflow-runs/{run['id']}").json()
    assert [step["kind"] for step in kept["steps"]] == ["agent", "check", "review", "approve", "land"]
    assert operator.delete(f"/api/workflow-runs/{run['id']}").status_code == 409
    assert "under way" in deletion.preview(project).in_use


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"steps": []}, "steps"),
        ({"steps": "check"}, "1 to 20 steps"),
        ({"steps": [CHECK] * 21}, "1 to 20 steps"),
        ({"steps": [CHECK, 7]}, "Step 2 is not a step"),
        ({"steps": [{"check": False}]}, "Step 1 must be of one kind"),
        ({"steps": [CHECK | LAND]}, "Step 1 must be of one kind"),
        ({"steps": [DEVELOPER | CHECK]}, "Step 1 must be of one kind"),
        ({"steps": [{"check": "yes"}]}, "not true or false"),
        ({"steps": [{"if": True}]}, "has the field if"),
        ({"steps": [{"persona_id": "nobody"}]}, "nobody, which does not exist"),
        ({"steps": [DEVELOPER | {"task": "x" * 5001}]}, "the limit is 5,000"),
        ({"steps": [LAND, CHECK]}, "must be the last"),
        ({"max_rounds": 21}, "equal to 20"),
        ({"colour": "red"}, "no such field"),
    ],
)
def test_a_bad_definition_is_refused(admin, change, problem):
    response = post(admin, "/workflows", BODY | change)
    assert (response.status_code, problem in response.json()["error"]) == (400, True), response.json()


@pytest.mark.parametrize(
    ("workflow", "change", "problem"),
    [
        ("build-check-review", {"task": ""}, "what is to be done"),
        ("build-check-review", {"task": "x" * 140_000}, "the limit is"),
        ("build-check-review", {"budget_usd": -1}, "US dollars"),
        ("build-check-review", {"pool_id": 9}, "no pool 9"),
        ("build-check-review", {"dangerous": True}, "no such field"),
        ("review-pull-request", {}, "starts from a pull request"),
    ],
)
def test_a_bad_start_leaves_nothing(admin, project, workflow, change, problem):
    response = post(admin, f"/workflows/{workflow}/runs", {"project_id": project.pk, "task": "Go"} | change)
    assert problem in response.json()["error"]
    assert not WorkflowRun.objects.exists()


def test_a_key_starts_one_run(ann, project):
    assert start(ann, project, key="night") == start(ann, project, key="night") != start(ann, project)


def test_a_list_takes_no_query_for_each_run(admin, ann, project, django_assert_max_num_queries):
    for _ in range(12):
        start(ann, project).attempts.create(number=1, position=0, kind="agent", cost_usd=0.5)
    with django_assert_max_num_queries(8):
        assert {run["cost_usd"] for run in admin.get("/api/workflow-runs").json()["results"]} == {0.5}


def test_runs_past_the_limit_stay_queued_and_one_that_waits_makes_room(ann, project):
    made = [start(ann, project) for _ in range(MAX_RUNNING_WORKFLOWS.get() + 2)]
    WorkflowMonitor()._admit(made)
    questions.ask(made[0], "approval", "a" * 40)
    WorkflowMonitor()._admit(list(WorkflowRun.objects.order_by("id")))
    assert list(WorkflowRun.objects.filter(state="queued")) == made[-1:]


def test_a_run_ends_with_its_owners_access(admin, ann, project):
    run = start(ann, project)
    questions.ask(run, "approval", "a" * 40)
    roles.set_role(actor="test", user=ann, role="viewer")
    engine.advance(run.pk)
    assert admin.get(f"/api/workflow-runs/{run.pk}").json()["state"] == "cancelled"
    assert not cards.pending().exists()
    assert post(admin, f"/workflow-runs/{run.pk}/retry").json()["code"] == "NOT_RETRIABLE"


def test_a_stale_page_cannot_cancel_twice_or_retry_past_a_step(admin, ann, project):
    run = start(ann, project)
    path = f"/workflow-runs/{run.pk}"
    assert post(admin, f"{path}/cancel").json()["state"] == "cancelled"
    assert [post(admin, f"{path}/{verb}").status_code for verb in ("cancel", "pause", "resume")] == [409] * 3
    engine.advance(run.pk)
    assert post(admin, f"{path}/retry", {"step": 2}).json()["code"] == "NOT_REACHED"
    assert [post(admin, f"{path}/retry").status_code for _ in "12"] == [200, 409]


def test_a_purge_ends_a_run_and_its_words_do_not_come_back(admin, ann, project):
    run = start(ann, project)
    attempt = run.attempts.create(number=1, position=0, kind="agent", session_id=7, answer="The till")
    questions.ask(run, "verdict", "a" * 40)
    purging.erase(Q(session_id=7), "Purged.")
    records.close(attempt, "passed", "The till", answer="The till")
    shown = admin.get(f"/api/workflow-runs/{run.pk}").json()
    assert (shown["state"], "the till" in json.dumps(shown).lower()) == ("interrupted", False)
    assert not cards.pending().exists()


def test_deleting_a_persona_names_its_workflows(seeded):
    effects = deletion.preview(Persona.objects.get(pk="developer")).effects
    assert ["Build, check and review"] in [effect.names for effect in effects]


def test_a_workflow_whose_persona_is_disabled_is_reported_and_does_not_start(admin, project):
    post(admin, "/workflows", BODY)
    Persona.objects.filter(pk="reviewer").update(enabled=False)
    assert services.unrunnable() == [(Workflow.objects.get(pk="ship"), "reviewer")]
    refusal = post(admin, "/workflows/ship/runs", {"project_id": project.pk, "task": "Go"}).json()
    assert refusal["code"] == "PERSONA_DISABLED"


def test_a_workflow_is_exported_with_its_personas_and_imported_again(admin, tmp_path):
    post(admin, "/personas", {"id": "poet", "name": "Poet"})
    steps = [{"persona_id": "poet", "task": "Rhyme: ---\n---\n“é” #1", "author": True}, CHECK]
    saved = post(admin, "/workflows", BODY | {"steps": steps, "description": "Verse."}).json()
    exported = admin.get("/admin/workflows/workflow/ship/export/").content
    assert zipfile.ZipFile(io.BytesIO(exported)).namelist() == ["poet.md", "workflows/ship.md"]
    call_command("personas", "export", tmp_path, stdout=io.StringIO())
    assert [path.name for path in (tmp_path / "workflows").iterdir()] == ["ship.md"]
    admin.delete("/api/workflows/ship")
    admin.delete("/api/personas/poet")

    page = "/admin/workflows/workflow/import/"
    preview = admin.post(page, {"files": SimpleUploadedFile("ship.zip", exported)}, format="multipart")
    assert not Workflow.objects.filter(pk="ship").exists()
    admin.post(
        page,
        {"previewed": re.search(r'name="previewed" value="([^"]+)"', preview.text)[1]},
        format="multipart",
    )

    assert admin.get("/api/workflows/ship").json() == saved
    call_command("personas", "import", tmp_path, stdout=(said := io.StringIO()))
    assert "0 new, 0 changed" in said.getvalue()


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("commander_workflow: 1", "commander_workflow: 2", "is in format 2"),
        ("max_rounds: 3", "max_rounds: many", "not a whole number"),
        ("max_rounds: 3", "max_rounds: -1", "max_rounds"),
        ("max_rounds: 3", "loops: 3", "has the field loops"),
        ("max_rounds: 3", "max_rounds: [", "not YAML"),
        ("persona_id: reviewer", "persona_id: nobody", "does not exist"),
        ("id: build-check-review", "id: ../up", "slug"),
    ],
)
def test_a_bad_file_is_refused(seeded, old, new, problem):
    text = exchange.render(Workflow.objects.get(pk="build-check-review")).replace(old, new)
    with pytest.raises(importing.BadFiles, match=problem):
        importing.run(actor="test", incoming=[("flow.md", text.encode())], preview=False)


def test_a_missing_check_command_lets_nothing_land_unless_a_person_is_told(ann, project):
    def at_its_check(steps):
        Workflow.objects.filter(pk="build-check-review").update(steps=steps)
        run = start(ann, project)  # with a command, which is then removed
        run.worktree = Worktree.objects.create(project=project)
        run.save()
        run.attempts.create(number=1, position=0, kind="check", found_commit="f" * 40)
        engine.advance(run.pk)
        return run

    Workflow.objects.filter(pk="build-check-review").update(steps=[APPROVE, CHECK, REVIEWER, LAND])
    with pytest.raises(actions.Conflict, match="no check command"):
        start(ann, project)

    project.check_command = "true"
    attempt = at_its_check([CHECK, LAND]).attempts.get()
    assert (attempt.outcome, "no check command" in attempt.detail) == ("failed", True)

    project.check_command = ""
    Workflow.objects.filter(pk="build-check-review").update(steps=[CHECK, APPROVE, LAND])
    run = start(ann, project)
    run.attempts.create(number=1, position=0, kind="check", outcome="skipped", found_commit="f" * 40)
    questions.ask(run, WorkflowRun.Question.APPROVAL, "f" * 40)
    assert "was not checked" in questions.pending().get().details["text"]


@pytest.mark.parametrize("step", [PULL_REQUEST, LAND])
def test_a_forks_code_leaves_its_pool_only_once_a_person_confirms_it(admin, ann, project, monkeypatch, step):
    def deliver(**arguments):
        delivered.append(arguments["commit"])
        raise actions.Conflict("Enough.")

    delivered, commit = [], "f" * 40
    monkeypatch.setattr(actions.opening, "open_one", deliver)
    monkeypatch.setattr(actions.landings, "land", deliver)
    monkeypatch.setattr(engine.nodes, "is_online", lambda _: True)
    Workflow.objects.filter(pk="build-check-review").update(steps=[step])
    run = start(ann, project)
    run.worktree = Worktree.objects.create(
        project=project,
        pool_host=Host.objects.create(name="pod", command=[]),
        is_from_fork=True,
        start_commit=commit,
    )
    run.save()
    run.attempts.create(number=1, position=0, kind=next(iter(step)), found_commit=commit)

    engine.advance(run.pk)
    card = questions.pending().get()
    assert (delivered, commit in card.details["text"]) == ([], True)
    assert post(admin, f"/approvals/{card.pk}", {"decision": "confirm"}).status_code == 200
    engine.advance(run.pk)
    assert delivered == [commit]


@pytest.mark.parametrize(
    ("steps", "decision"), [([LAND], "approve"), ([LAND], "request_changes"), ([APPROVE, LAND], "approve")]
)
def test_work_that_edits_its_own_check_lands_only_once_a_person_approves(
    admin, ann, project, steps, decision
):
    folder = repositories.init(Path(project.path, "shop"), {"check.sh": "exit 1"})
    Project.objects.update(path=str(folder), check_command="sh check.sh")
    Workflow.objects.filter(pk="build-check-review").update(steps=steps)
    run = start(ann, Project.objects.get())
    work.prepare(run)
    repositories.commit(Worktree.objects.get().path, {"check.sh": "exit 0"})
    engine.admit(run)

    engine.advance(run.pk)
    card = questions.pending().get()
    assert ("check.sh" in card.details["text"], Landing.objects.exists()) == (True, False)
    assert post(admin, f"/approvals/{card.pk}", {"decision": decision, "message": "No"}).status_code == 200
    engine.advance(run.pk)
    assert (Landing.objects.exists(), questions.pending().exists()) == (decision == "approve", False)
