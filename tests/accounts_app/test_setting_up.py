import json
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts_app import account_cards, logins, monitor
from accounts_app.models import AccountState
from claude_code.config_folder.sharing import SHAREABLE
from claude_code.program.one_shot import Question
from claude_code.program.scripted_model import ScriptedModel
from core import accounts, nodes
from inbox import cards
from node.accounts.data import UnusableConfig
from tests.support.lab import QUIET_CLI
from tests.support.repositories import write
from tests.support.waiting import wait_for
from usage import one_shots

SECRET = "made-up-secret"


def log_in(account, **fields):
    login = {"accessToken": "made-up", "expiresAt": 2**42, "scopes": ["user:inference"], **fields}
    write(account.config.path, {".credentials.json": json.dumps({"claudeAiOauth": login})})


def test_sharing_brings_everything_but_credentials_and_replaces_nothing(admin, account, other, client_as):
    env = {"ANTHROPIC_AUTH_TOKEN": SECRET, "GITHUB_TOKEN": SECRET, "ANTHROPIC_BASE_URL": SECRET}
    settings = {"model": "opus", "apiKeyHelper": SECRET, "env": {**env, "MAX_THINKING_TOKENS": "9"}}
    trusted = {"hasTrustDialogAccepted": True, "mcpServers": SECRET}
    state = {"oauthAccount": SECRET, "projects": {"/trusted": trusted, "/other": {}}}
    files = {"settings.json": json.dumps(settings), ".claude.json": json.dumps(state)}
    write(
        account.config.path,
        {**files, "skills/a/SKILL.md": "a", "CLAUDE.md": "first", ".credentials.json": SECRET},
    )
    write(other.config.path, {"CLAUDE.md": "its own"})
    share = f"/api/accounts/{other.pk}/share"
    assert admin.get("/api/account-sharing").data["names"] == ["settings.json", "skills", "CLAUDE.md"]

    assert admin.post(share, {"names": SHAREABLE}).data["names"] == ["settings.json", "skills"]

    assert json.loads(other.config.settings_file.read_text()) == {
        "model": "opus",
        "env": {"MAX_THINKING_TOKENS": "9"},
    }
    assert json.loads(other.config.state_file.read_text()) == {
        "projects": {"/trusted": {"hasTrustDialogAccepted": True}}
    }
    assert (other.config.path / "skills").resolve() == account.config.path / "skills"
    assert (other.config.path / "CLAUDE.md").read_text() == "its own"
    assert admin.post(share, {"names": [".credentials.json"]}).status_code == 400
    assert client_as("operator").post(share, {"names": []}).status_code == 403


def test_broken_settings_are_never_taken_for_absent_ones(admin, account, other, running):
    write(account.config.path, {"settings.json": '{"apiKeyHelper": "cat key",}'})

    shared = admin.post(f"/api/accounts/{other.pk}/share", {"names": ["settings.json"]})
    login = admin.post(f"/api/accounts/{account.pk}/login")

    assert shared.data["code"] == login.data["code"] == "UNUSABLE_CONFIG"
    assert not other.config.settings_file.exists()
    session = running(status="new", launch_id=None)
    preview = admin.post(f"/api/sessions/{session.pk}/launch", {"dry_run": True}).data
    assert any("settings.json is not valid JSON" in warning for warning in preview["warnings"])
    with pytest.raises(UnusableConfig, match=r"settings\.json is not valid JSON"):
        one_shots.ask(Question("Who pays for this?"), account=account)


@pytest.fixture
def offline(other):
    """Whatever the CLI would send goes to a proxy on loopback, which refuses it."""
    proxy = ScriptedModel()
    accounts.save(actor="test", account=other, env={"HTTPS_PROXY": proxy.url, "BROWSER": "true", **QUIET_CLI})
    yield other
    nodes.local().logins.close(other.pk)
    proxy.close()


def test_the_login_terminal_gives_a_link_and_takes_a_code(admin, account, offline):
    path = f"/api/accounts/{offline.pk}/login"
    assert admin.post(path).data["state"] == "running"

    wait_for(lambda: "Paste code here" in admin.get(path).data["text"], "the question")
    assert admin.get(path).data["url"].startswith("https://claude.")
    assert admin.patch(path, {"text": "not a code"}).status_code == 204
    wait_for(lambda: "the full code" in admin.get(path).data["text"], "the CLI's verdict")

    assert admin.delete(path).status_code == 204
    assert (admin.get(path).status_code, admin.patch(path, {"text": "x"}).status_code) == (404, 409)
    accounts.save(actor="test", account=account, env={"ANTHROPIC_API_KEY": SECRET})
    assert admin.post(f"/api/accounts/{account.pk}/login").data["code"] == "HAS_CREDENTIAL"


def test_sessions_that_wait_for_a_login_share_one_card_which_goes_by_itself(account, running):
    sessions = [running(activity="waiting", waiting_for="login") for _ in range(3)]
    monitor.AccountMonitor()._tick()

    assert [card.title for card in cards.pending()] == ["Log in to Default"]
    assert account_cards.explained_sessions() == {session.pk for session in sessions}

    log_in(account)
    monitor.AccountMonitor()._tick()
    assert not cards.pending().exists()


def test_a_login_that_runs_out_is_noticed_with_no_session_and_takes_no_move(
    admin, other, offline, running, monkeypatch
):
    def ending_at(moment):
        return {"refreshToken": "made-up", "expiresAt": moment, "refreshTokenExpiresAt": moment}

    monkeypatch.setattr(monitor, "ROUTINE_PROBE_S", 0)
    log_in(other, **ending_at(1_900_000_000_000))
    monitor.AccountMonitor()._tick()
    assert (AccountState.objects.get(pk=other.pk).login_expires_at.year, cards.pending().count()) == (2030, 0)

    log_in(other, **ending_at(1_700_000_000_000))
    AccountState.objects.filter(pk=other.pk).update(login_expires_at=timezone.now() - timedelta(hours=1))
    monitor.AccountMonitor()._tick()

    assert [card.title for card in cards.pending()] == ["Log in to Other"]
    assert (
        admin.post(f"/api/sessions/{running().pk}/move", {"account_id": other.pk}).data["code"]
        == "LOGGED_OUT"
    )


def test_what_cannot_move_is_refused_and_a_new_session_only_changes_its_account(admin, other, running):
    accounts.save(actor="test", account=other, env={"ANTHROPIC_API_KEY": SECRET})

    def move(session, account_id=other.pk):
        return admin.post(f"/api/sessions/{session.pk}/move", {"account_id": account_id}).data

    assert (
        move(running(launch={"mode": "shell"}))["code"]
        == move(running(provider_override="x"))["code"]
        == "NOT_MOVABLE"
    )
    assert move(running(), 999)["code"] == "INVALID"
    fresh = running(status="new")
    assert move(fresh)["account_id"] == other.pk
    assert move(fresh)["code"] == "SAME_ACCOUNT"


def test_a_login_that_ends_well_clears_the_card_and_spares_the_onboarding(admin, offline, monkeypatch):
    monkeypatch.setattr(
        "claude_code.terminal.login_screen.ARGUMENTS", ["--version"]
    )  # a true one needs Anthropic
    logins.note_logged_out(offline.pk, is_refused=True)
    path = f"/api/accounts/{offline.pk}/login"

    admin.post(path)

    wait_for(lambda: admin.get(path).data["state"] == "succeeded", "its end")
    assert AccountState.objects.get(pk=offline.pk).logged_out_since is None
    assert json.loads(offline.config.state_file.read_text())["hasCompletedOnboarding"]
