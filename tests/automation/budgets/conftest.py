import shutil
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from automation import meters
from automation.budgets import counting
from automation.caps import pauses
from automation.caps.monitor import SpendLimitMonitor
from core import accounts, options
from sessions_app import conversations, services, spent_budgets
from sessions_app.models import Session
from tests.automation.spending import RATES
from tests.support.billing import Folder, new_id, reply
from tests.support.launches import launched
from transcripts.scanning import scanner


class Books:
    """Sessions with no program behind them, whose transcripts a test writes."""

    def __init__(self, folder, project):
        self.folder, self.project = folder, project
        self.runtimes = []
        self.restart()

    def start(self, owner=None, *, conversation=None, since=None, can_pause=True, **fields):
        user = owner and User.objects.get_or_create(username=owner)[0]
        session = services.create(actor=user or "test", **{"project": self.project} | fields)
        session.claude_session_id = conversation or new_id()
        session.status, session.activity, session.resolved_account = "running", "idle", self.folder.account
        session.save()
        started_at = since or timezone.now()
        launched(session, can_pause=can_pause, config_dir=str(self.folder.root), started_at=started_at)
        self.runtimes.append(session.launch.node.home / "runtime" / str(session.launch_id))
        self.runtimes[-1].mkdir(parents=True)
        conversations.link(session, session.claude_session_id, since=since)
        return session

    def spend(self, session, usd, *, at=None, **more):
        when = (at or timezone.now() + timedelta(seconds=1)).isoformat()
        line = reply(at=when, input_tokens=round(1000 * usd), output_tokens=1, **more)
        self.folder.write(line, name=session.claude_session_id)

    def end(self, session):
        Session.objects.filter(pk=session.pk).update(status="stopped")
        session.launches.update(state="ended", ended_at=timezone.now())

    def scan(self):
        scanner.scan(first_only=True)
        counting.forget_ledger()  # a test's transaction never commits, so it announces no change

    def restart(self):
        counting.forget()
        spent_budgets.by_person = {}
        meters.keep_only(())
        pauses.drop(pauses.gated())
        self.monitor = SpendLimitMonitor()

    def is_paused(self, session):
        """As at a hook, which the monitor then hears of."""
        is_open = pauses.review(session.pk).opened.is_set()
        self.monitor.step()
        return not is_open


@pytest.fixture
def books(project, tmp_path):
    options.change(actor="test", key="model_pricing_json", value={"claude": RATES})
    made = Books(Folder(tmp_path / "default", accounts.default()), project)
    yield made
    made.restart()
    for runtime in made.runtimes:
        shutil.rmtree(runtime)
