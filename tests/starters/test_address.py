"""A trigger's address and its secret, with plain POSTs."""

import json
import threading
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from django.contrib.auth.models import User
from django.db.models import F
from django.utils import timezone

from automation.models import Task
from core import roles
from core.models import AuditEvent, KeyedRequest
from inbox import cards
from starters import history, monitor, work
from starters.models import Start, Trigger
from starters.monitor import ScheduleClock
from starters.triggers import receiving
from tests.starters.conftest import Hook, screen, signed
from tests.support.waiting import wait_for


def test_the_secret_is_shown_once_is_stored_nowhere_in_the_clear_and_can_be_renewed(admin, project):
    body = {"project_id": project.pk, "persona_id": "developer", "task": "Do it."}
    assert "budget" in admin.post("/api/triggers", body).data["error"]
    assert admin.post("/api/triggers", body | {"budget_usd": 1, "filter": {"labels": "a"}}).status_code == 400
    body |= {"budget_usd": 1, "filter": {"event": "post"}}
    made, again = (admin.post("/api/triggers", body, headers={"Idempotency-Key": "k"}).json() for _ in "12")
    assert made == again
    assert made["filter"] == {"event": ["post"], "label": [], "sender": []}
    hook = Hook(made)
    stored = [list(model.objects.values()) for model in (Trigger, KeyedRequest, AuditEvent)]
    assert hook.secret not in f"{stored} {admin.get(hook.path).data} {admin.get('/api/triggers').data}"

    renewed = Hook(admin.post(f"{hook.path}/secret").json())
    assert (hook.post().status_code, renewed.post().status_code, renewed.url) == (401, 202, hook.url)


def test_a_wrong_secret_fills_no_log_and_uses_up_no_limit(admin, make_hook):
    hook = make_hook(max_per_hour=2)
    wrong = [{}, {"Authorization": "Bearer é"}, {"X-Hub-Signature-256": "sha256="}, signed("other", b"{}")]
    wrong += [signed(hook.secret, b"another body", "issues")]
    assert {hook.send(b"{}", headers).status_code for headers in wrong * 3} == {401}
    assert not Start.objects.exists()
    assert admin.get(hook.path).data["wrong_secret_at"]
    assert hook.post(b"x" * (receiving.MAX_BODY_BYTES + 1)).status_code == 413

    assert [hook.post(body).status_code for body in (b"1", b"2")] == [202, 202]
    limited = hook.post(b"3")
    assert (limited.status_code, 3500 < int(limited["Retry-After"]) <= 3600) == (429, True)
    Start.objects.update(admitted_at=F("admitted_at") - timedelta(hours=1))
    assert hook.post(b"3").status_code == 202
    screen()
    assert (Task.objects.count(), Start.objects.count()) == (3, 3)


def test_a_repeat_is_known_by_its_key_by_its_signed_body_or_by_coming_soon(make_hook, monkeypatch):
    hook = make_hook()

    def is_new(response):
        screen()
        return not response.data["is_repeat"]

    assert [is_new(hook.post(b"a", **{"Idempotency-Key": key})) for key in "112"] == [True, False, True]
    assert [is_new(hook.post(b"b")) for _ in "12"] == [True, False]
    body = json.dumps({"text": "c d"}).encode()
    assert is_new(hook.send(body, signed(hook.secret, body)))
    Start.objects.update(created_at=timezone.now() - timedelta(days=400))
    Task.objects.update(finished_at=timezone.now())
    monkeypatch.setattr(history, "KEPT", 0)
    assert is_new(hook.post(b"b"))
    form = urlencode({"payload": body}).encode()
    for sent, covered in ((body, body), (form, body), (form, form)):
        assert not is_new(hook.send(sent, signed(hook.secret, covered) | {"Idempotency-Key": "fresh"}))
    assert Task.objects.count() == 5


def test_a_crash_between_the_log_and_the_start_starts_the_work_once(make_hook, monkeypatch):
    def begin_and_die(*arguments, begin=work.begin):
        begin(*arguments)
        raise SystemExit

    make_hook().post(b"Disk full.")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(work, "begin", begin_and_die)
        screen()
    assert not Task.objects.exists()
    screen()
    screen()
    assert Task.objects.get().text == f"Do it.\n\n{work.INTRODUCTION}\n\n> Disk full."
    assert Start.objects.get().payload == {}


def test_the_address_alone_is_served_under_any_host_and_origin(admin, make_hook, settings):
    settings.PUBLIC_URL = "https://commander.example.invalid"
    hook = make_hook()
    assert hook.url.startswith("https://commander.example.invalid/api/hooks/")
    outside = {
        "Host": "tunnel.example.invalid",
        "Origin": "https://forge.example.invalid",
        "Accept": "text/x",
    }
    assert hook.post(**outside).status_code == 202
    for path in ("/api/triggers", "/login", "/api/hooks/../triggers"):
        assert admin.get(path, headers=outside).status_code == 400
    assert admin.get("/api/triggers", headers={"Authorization": f"Bearer {hook.secret}"}).status_code == 401


def test_a_trigger_stops_when_its_maker_is_no_longer_an_admin(admin, make_hook):
    hook = make_hook()
    assert hook.post(b"before").status_code == 202
    roles.set_role(actor="test", user=User.objects.get(username="admin"), role="operator")
    assert hook.post(b"after").data["code"] == "TRIGGER_OFF"
    ScheduleClock().tick()
    screen()
    assert set(Start.objects.values_list("state", flat=True)) == {"refused"}
    assert "no longer an admin" in admin.get(hook.path).data["stopped_because"]
    assert cards.pending().get().title.endswith("has stopped")


def test_work_for_a_deleted_pool_does_not_run_outside_it(make_hook):
    make_hook().post()
    Trigger.objects.update(pool_id=9)
    screen()
    assert (Start.objects.get().state, Task.objects.count()) == ("failed", 0)


def test_a_trigger_whose_forge_hangs_holds_up_no_other(make_hook, monkeypatch):
    def hang(waiting):
        begun.append(waiting)
        answered.wait(60)

    answered, begun, screener = threading.Event(), [], monitor.DeliveryScreener()
    monkeypatch.setattr(monitor, "advance_due", hang)
    first, second = make_hook(), make_hook()
    try:
        for hook, body in ((first, b"one"), (first, b"two"), (second, b"three")):
            hook.post(body)
            assert screener.tick() == monitor.BUSY_S
        wait_for(lambda: len(begun) > 1, "the second trigger's turn")
        assert sorted(waiting.first().trigger_id for waiting in begun) == [first.id, second.id]
    finally:
        answered.set()
