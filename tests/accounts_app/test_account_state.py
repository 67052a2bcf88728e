import random
import time
from datetime import timedelta

from django.utils import timezone

from accounts_app import limits, monitor, quota, stalls
from accounts_app.models import AccountState, Stall
from claude_code.hooks import status_line
from claude_code.program.one_shot import ModelAnswer
from claude_code.terminal import screen
from claude_code.transcript.bills import Charge, Tokens
from core import accounts, options
from core.models import Account, Host
from inbox import cards
from sessions_app.hook_server import HookCall
from sessions_app.queue.prompt_queue import GO_ON
from usage import ledger

RESETS_AT = int(time.time()) + 3600


def report(session, pct, tokens=1000):
    payload = {
        "context_window": {"context_window_size": 200_000, "current_usage": {"input_tokens": tokens}},
        "rate_limits": {"five_hour": {"used_percentage": pct, "resets_at": RESETS_AT}},
    }
    quota.on_status_line(HookCall(session, "", status_line.EVENT, payload, None))


def tick():
    monitor.AccountMonitor()._tick()
    return list(cards.pending())


def stall(session, resets_at):
    stalls.begin(session, Stall.Cause.LIMIT, has_given_up=True)
    limits.reached(session.resolved_account_id, resets_at)


def test_a_stale_reading_does_not_undo_a_newer_one_and_an_estimate_says_that_it_is_one(
    admin, account, running
):
    def five_hour():
        return admin.get("/api/quota").data["results"][0]["five_hour"]

    assert five_hour() is None
    quiet, busy = running(), running()
    report(quiet, 10)
    report(busy, 80)
    report(quiet, 10)
    report(running(provider_override="gateway"), 5)
    assert (five_hour()["pct"], five_hour()["level"], five_hour()["is_estimate"]) == (80, "warn", False)
    assert admin.get(f"/api/sessions/{busy.pk}/quota").data["context"]["pct"] == 0.5

    AccountState.objects.update(five_hour_resets_at=timezone.now())
    ledger.count_one_shot(account, "", ModelAnswer(charges=(Charge("claude-sonnet-5", Tokens(10, 10)),)))
    assert five_hour() is None  # there is nothing yet to compare it with
    options.change(actor="test", key="usage_window_budgets_json", value={str(account.pk): {"fiveHour": 80}})
    assert (five_hour()["pct"], five_hour()["is_estimate"], five_hour()["resets_at"]) == (25, True, None)


def test_a_full_window_is_one_card_once(admin, account, other, running):
    first, second = running(title="First"), running(title="Second")
    report(first, 100)
    report(second, 100)

    (card,) = tick()
    assert limits.limited_until(account).timestamp() == RESETS_AT
    assert limits.limited_until(other) is None
    assert "2 sessions run on it: First, Second." in card.summary
    assert [action["id"] for action in card.actions] == [f"move:{other.pk}", "wait", "retry"]

    limits.reached(other.pk, None)
    assert "move" not in str(tick()[0].actions)

    admin.post(f"/api/approvals/{card.pk}", {"decision": "retry"})
    report(first, 100, tokens=2000)  # extra usage pays for it
    assert limits.limited_until(account) is None


def test_an_account_that_never_logged_in_is_offered_last(account, other, running, tmp_path):
    used = accounts.save(actor="test", account=Account(name="Used", config_dir=str(tmp_path / "used")))
    used.config.state_file.write_text('{"oauthAccount": {}}')
    report(running(), 100)

    assert [action["id"] for action in tick()[0].actions[:2]] == [f"move:{used.pk}", f"move:{other.pk}"]


def test_waiting_holds_the_queue_until_the_reset_and_then_the_turn_goes_on(admin, account, running):
    session = running()
    session.prompts.create(text="Next", label="Next")
    stall(session, timezone.now() + timedelta(hours=1))
    (card,) = tick()

    admin.post(f"/api/approvals/{card.pk}", {"decision": "wait"})
    stall(running(), None)
    assert (tick(), stalls.holds()[session.pk]) == ([], "usage limit")
    assert limits.limited_until(account) > timezone.now() + timedelta(minutes=50)

    AccountState.objects.update(limited_until=timezone.now())
    assert (tick(), len(stalls.holds()), limits.limited_until(account)) == ([], 2, None)
    AccountState.objects.update(limited_until=timezone.now() - monitor.OWN_RESTART)
    assert (tick(), stalls.holds()) == ([], {})
    assert [prompt.text for prompt in session.prompts.all()] == [GO_ON, "Next"]


def test_a_limit_with_no_reset_time_keeps_its_card_until_someone_answers(account, running):
    stall(running(), None)
    AccountState.objects.update(limited_until=timezone.now())

    assert [card.kind for card in tick()] == ["account_limit"]
    assert len(stalls.holds()) == 1


def test_only_the_clis_own_note_counts_as_retrying():
    box = "────\n❯\u00a0\n────\n  esc to interrupt"

    def is_retrying(*lines):
        return screen.is_retrying_at_limit("\n".join([*lines, box]))

    note = "✻ 429 slow down · retrying in 9s · attempt 5/10"
    assert is_retrying(note, "  ⎿  Tip: plan first")
    assert is_retrying("✻ 5-hour limit reached · retrying in 5s (9:39am) · attempt 4/10")
    assert not is_retrying(note.replace("5/10", "2/10"))
    assert not is_retrying(note.replace("429", "529"))
    assert not is_retrying(f"  {note}")
    assert not is_retrying(note.replace("✻", "●"))
    assert not is_retrying(note, *["later"] * 10)


def test_the_hint_after_a_failed_turn_is_no_draft():
    def draft(shown, bright):
        return screen.draft(*(f"────\n{screen.INPUT_MARK}{line}\n────" for line in (shown, bright)))

    assert (draft("Once fixed, send a message", "O"), draft("O", "O")) == ("", "O")


def test_any_status_line_payload_reads_as_numbers_in_range():
    dice = random.Random(8)
    leaves = [None, True, "7", -1, 0, 55.5, 10**400, float("nan"), float("inf"), [], RESETS_AT, 250]

    def broken(shape):
        if not isinstance(shape, dict) or dice.random() < 0.1:
            return dice.choice(leaves)
        return {name: broken(inner) for name, inner in shape.items()}

    for _ in range(500):
        window = {"used_percentage": 0, "resets_at": 0}
        reading = status_line.read(
            {
                "context_window": broken({"context_window_size": 0, "current_usage": {"input_tokens": 0}}),
                "rate_limits": broken({"five_hour": window, "seven_day": window}),
            }
        )
        assert 0 <= reading.context_tokens < 2**40
        assert all(
            0 <= found.pct <= 100 and 0 < found.resets_at < 2**33 for found in reading.windows.values()
        )


def test_a_limit_on_the_whole_account_does_not_last_as_long_as_one_on_a_model(account, running):
    opus, sonnet = running(model_override="opus"), running(model="claude-sonnet-5")
    in_an_hour, in_a_week = timezone.now() + timedelta(hours=1), timezone.now() + timedelta(days=7)

    def covered():
        return [session for session in (opus, sonnet) if limits.applies_to(session)]

    limits.reached(account.pk, in_a_week, model="opus")
    assert (covered(), limits.limited_until(account)) == ([opus], in_a_week)
    assert tick()[0].title == "Default is at its limit for opus"
    for model in ("", "opus"):
        limits.reached(account.pk, in_a_week if model else in_an_hour, model=model)
        assert (covered(), limits.limited_until(account)) == ([opus, sonnet], in_an_hour)


def test_a_session_in_a_pool_is_offered_only_accounts_that_have_a_token(other, running, tmp_path):
    lender = Account(name="Lender", config_dir=str(tmp_path / "lender"))
    accounts.save(actor="test", account=lender, env={"CLAUDE_CODE_OAUTH_TOKEN": "made-up"})
    container = Host.objects.create(name="container", command=["true"], phase=Host.Phase.READY)

    def offered():
        [card] = tick()
        return [action["label"] for action in card.actions if action["label"].startswith("Continue")]

    stall(running(launch={"host": container}), None)
    assert offered() == ["Continue on Lender"]
    running()
    assert offered() == ["Continue on Lender", "Continue on Other"]
