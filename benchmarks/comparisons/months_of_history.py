"""Every page's requests with 10,000 sessions and 10 GB of transcripts, against a hundredth of each."""

import contextlib
import itertools
import os
import subprocess
import time
from collections.abc import Iterator
from statistics import median

from tests.support.commander import Api, Commander
from tests.support.lab import Lab

from .. import corpus
from ..figures import Figure, take_turns

SESSIONS = 10_000
MEGABYTES = int(os.environ.get("COMMANDER_TEST_MEGABYTES", "10000"))
ROUNDS = 5
PAGES = {
    "The session list": "/sessions?recent=50",
    "A session by title": "/sessions?q=task 77&limit=10",
    "Archived": "/sessions?archived=true&dismissed=false&limit=50",
    "A session's cost": "/sessions/1/usage",
    "The inbox": "/approvals",
    "Tasks": "/tasks?limit=50",
    "History": "/claude-sessions?limit=50",
    "History's folders": "/transcripts/folders",
    "The archive's size": "/transcripts/archive",
    "Transcript counts": "/transcripts/stats",
    "A rare search": f"/search?q={corpus.NEEDLE}",
    "A common search": "/search?q=command",
    "Usage, a month": "/usage/stats?days=3{round}",  # another span each time, so that none is cached
    "Usage, all time": "/usage/stats?days=364{round}",
    "Window meters": "/usage/window",
    "Quota": "/quota",
    "The audit log": "/audit?limit=50",
}
FURNISH = """
import itertools, os, uuid
from django.utils import timezone
conversations = itertools.cycle(Conversation.objects.values_list("pk", flat=True))
project, now = Project.objects.create(name="Shop", path=os.environ["HOME"]), timezone.now()
from sessions_app.models import Launch, Session
sessions = Session.objects.bulk_create(
    Session(
        project=project, persona_id="developer", title=f"Task {number}", status="stopped",
        archived=number % 2, archived_at=now, claude_session_id=next(conversations),
        persona_prompt="A role. " * 300,
    )
    for number in range(int(os.environ["SESSIONS"]))
)
QueuedPrompt.objects.bulk_create(
    QueuedPrompt(session=session, text="A task. " * 100, state="confirmed") for session in sessions * 3
)
AuditEvent.objects.bulk_create(AuditEvent(actor="robot", action="session.launch") for _ in sessions * 10)
for session in sessions:
    session.launch = Launch.objects.create(
        id=uuid.uuid4(), session=session, state="ended", mode="new", started_at=now, ended_at=now,
        command="claude " * 100, receipt={"flags": ["--flag"] * 100},
    )
    session.save(update_fields=["launch"])
    Conversation.objects.filter(pk=session.claude_session_id).update(session_id=session.pk)
"""


@contextlib.contextmanager
def _home(share: float) -> Iterator[Api]:
    with contextlib.closing(Lab()) as lab, contextlib.closing(Commander(lab)) as commander:
        for part in range(10):  # in parts, so that the longest line stays of a real size
            corpus.make(lab.config_dir, megabytes=round(share * MEGABYTES / 10), seed=part)
        commander.run("scan", timeout=None, stdin=subprocess.DEVNULL).check_returncode()
        sessions = {"SESSIONS": str(round(share * SESSIONS))}
        commander.run("shell", "-c", FURNISH, env=commander.env | sessions, timeout=None).check_returncode()
        yield commander.start().api


def run() -> list[Figure]:
    with _home(share=1) as large, _home(share=0.01) as small:
        return [_compare(what, path, large, small) for what, path in PAGES.items()]


def _compare(what: str, path: str, large: Api, small: Api) -> Figure:
    rounds = {large: itertools.count(), small: itertools.count()}

    def fetch(api: Api) -> float:
        started = time.monotonic()
        api.get(path.format(round=next(rounds[api]))).raise_for_status()
        return 1000 * (time.monotonic() - started)

    ours, theirs = take_turns(lambda: fetch(large), lambda: fetch(small), rounds=ROUNDS)
    return Figure(what=what, unit="ms", value=median(ours), peer="a hundredth", peer_value=median(theirs))
