import csv
import io
import json
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError, call_command

from core import options
from core.models import Conversation, Project
from sessions_app.models import Session
from tests.support.billing import SONNET, new_id, reply


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def test_days_and_hours_follow_the_time_zone(folder, stats):
    folder.write(reply(at="2026-03-01T18:14:59Z"), reply(at="2026-03-01T18:15:00Z"))
    assert [day["key"] for day in stats()["byDay"]] == ["2026-03-01"]
    options.change(actor="test", key="usage_timezone", value="Asia/Kathmandu")
    assert [day["key"] for day in stats()["byDay"]] == ["2026-03-01", "2026-03-02"]
    assert [hour["key"] for hour in stats()["byHour"]] == ["00", "23"]
    assert [hour["key"] for hour in stats(timezone="America/New_York")["byHour"]] == ["13"]


def test_days_limits_the_report(folder, stats):
    folder.write(reply(at=ago(days=0)), reply(at=ago(days=3)), reply(at=ago(days=40)))
    assert [stats(days=days)["totals"]["requests"] for days in (2, 30, 60)] == [1, 2, 3]


@pytest.mark.parametrize(
    "query", ["days=0", "days=3651", "days=x", "timezone=Mars", "timezone=../../etc/passwd"]
)
def test_a_bad_query_is_refused_by_name(admin, query):
    response = admin.get(f"/api/usage/stats?{query}")
    assert response.status_code == 400
    assert query.partition("=")[0] in response.text


def test_only_operators_read_usage_but_anyone_sees_a_sessions(client_as, folder, stats):
    viewer, operator = client_as("viewer"), client_as("operator")
    for route in ("usage/stats", "usage/window", "usage/stats/progress", "usage/export", "transcripts/stats"):
        assert [client.get(f"/api/{route}").status_code for client in (viewer, operator)] == [403, 200]

    session = Session.objects.create(project=Project.objects.create(name="shop", path="/shop"))
    url, before, after = f"/api/sessions/{session.pk}/usage", new_id(), new_id()
    assert viewer.get(url).json() == {"available": False, "reason": "The session has no conversation yet."}
    for name in (before, after):
        Conversation.objects.create(pk=name, session_id=session.pk, project=session.project, persona_id="qa")
    assert "not found" in viewer.get(url).json()["reason"]

    folder.write(reply(), name=before)
    folder.write(reply(), name=after)
    folder.write(reply(record={"cwd": "/elsewhere"}))
    report = stats()
    assert viewer.get(url).json()["totals"]["requests"] == 2
    assert [group["name"] for group in report["byProject"]] == ["shop", "/elsewhere"]
    assert [group["name"] for group in report["byPersona"]] == ["qa", "No persona"]
    assert viewer.get("/api/sessions/999/usage").status_code == 404


def test_windows_count_input_and_output_against_a_budget_or_the_heaviest(folder, stats, admin):
    def meters():
        return admin.get("/api/usage/window").json()["results"][0]

    assert meters()["fiveHour"] == {"tokens": 0, "budget": None, "estimated": True, "pct": 0, "level": "ok"}
    folder.write(
        reply(at=ago(hours=4, minutes=59), input_tokens=30, output_tokens=50, cache_read_input_tokens=9999),
        reply(at=ago(hours=5, seconds=5), output_tokens=11),
        reply(at=ago(days=30), output_tokens=100),
    )
    stats()
    assert meters()["fiveHour"] == {
        "tokens": 80,
        "budget": 100,
        "estimated": True,
        "pct": 80,
        "level": "warn",
    }

    (folder.root / ".claude.json").write_text('{"oauthAccount": {"organizationRateLimitTier": "max"}}')
    budgets = {"max": {"fiveHour": 5, "sevenDay": 100}, str(folder.account.pk): {"fiveHour": 800}}
    options.change(actor="test", key="usage_window_budgets_json", value=budgets)
    assert meters()["fiveHour"] == {"tokens": 80, "budget": 800, "estimated": False, "pct": 10, "level": "ok"}
    assert (meters()["sevenDay"]["pct"], meters()["sevenDay"]["level"]) == (91, "crit")


def test_text_stays_text_in_csv(folder, stats, admin):
    folder.write(reply(model="=cmd()", record={"cwd": '/a,"日本"\nb'}))
    stats()
    content = admin.get("/api/usage/export", HTTP_ACCEPT="text/csv").content.decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(content))
    assert (row["model"], row["project"], row["output"]) == ("'=cmd()", '/a,"日本"\nb', "5")
    assert (row["api_list_price_usd"], row["price"]) == ("", "unpriced")


def test_the_command_prints_tables_json_and_problems(folder, capsys):
    call_command("usage")
    assert f"No usage in the transcripts of {folder.root}" in capsys.readouterr().out

    at = "2026-03-01T10:00:00Z"
    folder.write(reply(at=at, output_tokens=1_000_000), reply(at=at, model="[red]\x1b[2J"), b"{oops")
    call_command("usage")
    printed = capsys.readouterr()
    assert all(text in printed.out for text in ("$10.00+", "no price", "[red]?[2J", "subscription"))
    assert "1 × a line that is not a JSON record" in printed.err

    call_command("usage", "--json")
    cell = json.loads(capsys.readouterr().out)["by_day_model"]["2026-03-01"][SONNET]
    assert cell == {
        "input": 0,
        "output": 1_000_000,
        "cache_read": 0,
        "cache_write_5m": 0,
        "cache_write_1h": 0,
    }
    for flag, value, message in (
        ("--days", "0", "from 1 to 3650"),
        ("--timezone", "Mars", "not a time zone"),
    ):
        with pytest.raises(CommandError, match=message):
            call_command("usage", flag, value)


def test_models_seen_in_transcripts_are_suggested_once(folder, stats, admin):
    folder.write(reply(model="gateway-large"), reply(model="gateway-large"), reply(model="fable"))
    stats()
    suggested = [(model["id"], model["source"]) for model in admin.get("/api/models").data["results"]]
    wanted = [("fable", "descriptor"), ("gateway-large", "transcripts")]
    assert [entry for entry in suggested if entry[0] in dict(wanted)] == wanted
