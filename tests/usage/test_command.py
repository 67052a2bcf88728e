"""`commander usage` as a program: answered by a server's indexer, or by itself."""

import io
import json
import os

import pytest
from django.apps import apps

from tests.support.billing import append, lines, new_id, reply
from usage.command import output

FORMS = ((), ("--json",), ("--csv", "--days", "3650", "--timezone=Asia/Tokyo"), ("--days", "0"), ("--nope",))


def imports_of(commander, *arguments):
    done = commander.run(*arguments, env=commander.env | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0, done.stderr
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def outcomes(commander):
    done = [commander.run("usage", *form) for form in FORMS]
    return [(run.returncode, run.stdout, run.stderr) for run in done]


def output_tokens(commander):
    return json.loads(commander.run("usage", "--json").stdout)["totals"]["output"]


def test_it_prints_the_same_with_a_server_and_after_that_was_killed(make_commander, lab):
    records = lines(reply(at="2026-03-01T20:00:00Z"), reply(model="[red]日本\x1b[2J"), b"{oops")
    append(lab.config_dir / f"projects/-srv/{new_id()}.jsonl", records)
    commander = make_commander()
    alone = outcomes(commander)
    assert [code for code, *_ in alone] == [0, 0, 0, 1, 2]
    assert "1 × a line that is not a JSON record" in alone[0][2]

    assert outcomes(commander.start()) == alone
    commander.kill()  # which leaves its socket behind
    assert commander.run("usage").stdout == alone[0][1]


def test_a_server_answers_without_django_and_with_what_was_just_written(make_commander, lab):
    old = lab.config_dir / f"projects/-srv/{new_id()}.jsonl"
    append(old, lines(reply(output_tokens=1)))
    os.utime(old, (0, 0))  # so the indexer's own rounds seldom look at it
    commander = make_commander().start()
    assert output_tokens(commander) == 1

    append(old, lines(reply(output_tokens=20)))
    assert output_tokens(commander) == 21
    append(lab.config_dir / f"projects/-new/{new_id()}.jsonl", lines(reply(output_tokens=300)))
    assert output_tokens(commander) == 321
    assert "django" not in imports_of(commander, "usage")


def test_alone_it_loads_only_the_ledgers_apps(make_commander):
    commander = make_commander()
    commander.run("usage")  # the first command finds the default account
    loaded = imports_of(commander, "usage")
    assert "usage.ledger" in loaded
    assert not loaded & {"node.operations", "rest_framework.serializers", "sessions_app.models.sessions"}


def test_no_other_app_has_rows_that_go_with_a_transcripts():
    """The command deletes the row of a file that has moved, and knows only the ledger's apps."""
    for model in apps.get_app_config("transcripts").get_models():
        relations = [field for field in model._meta.get_fields(include_hidden=True) if field.is_relation]
        assert {field.related_model._meta.app_label for field in relations} <= {"core", "transcripts", "auth"}


@pytest.mark.parametrize("label", ["2026-03-01", "日本語 の モデル", "a-model-with-a-very-long-name"])
def test_a_row_stays_together_at_every_width(label, monkeypatch):
    rows = [[label, "1,234", "$5.00"], ["last", "7", "$8.00"]]
    table = output.Table(header=["Model", "Input", "Price"], rows=rows, footer=["Total", "1,241", "$13.00"])
    for width in range(24, 50):
        monkeypatch.setattr(output, "WIDTH_IN_A_PIPE", width)
        stream = io.StringIO()
        output.show(output.Output(format=1, text="", tables=[table], notes=[], problems=[]), stream)
        assert ["last", "7", "$8.00"] in [line.split() for line in stream.getvalue().splitlines()], width
