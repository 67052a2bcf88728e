"""Sessions whose turns are told to the real recording code, with real transcripts and repositories."""

import os
import subprocess
import time
import uuid
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.contrib.auth.models import User

from claude_code.transcript import turns as transcript_turns
from claude_code.transcript.records import Chunk
from core.models import Account
from node.launches.data import Presence
from node.observing.data import Observation
from personas.models import Persona
from sessions_app import conversations, services, turns
from sessions_app.launch import recipe
from sessions_app.models import Baseline, Launch, LaunchMode, Session
from tests.landing.queue.conftest import Work, bare, configure  # noqa: F401
from tests.review.conftest import begin, folder, project  # noqa: F401
from tests.support import billing
from tests.support.billing import SONNET
from tests.support.repositories import git, write


class Clock:
    """The time of the agents' machine. It starts a day ago, and each look moves it on."""

    def __init__(self):
        self.now = int(time.time()) - 86_400

    def tick(self, seconds=10):
        self.now += seconds
        return self.now

    def stamp(self, seconds=10):
        return datetime.fromtimestamp(self.tick(seconds), UTC).isoformat()


@dataclass
class Worker(Work):
    clock: Clock
    transcripts: billing.Folder

    def dated(self, *arguments):
        """Runs git at the clock's time."""
        dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], f"@{self.clock.tick()} +0000")
        subprocess.run(
            ["git", *arguments], cwd=self.cwd, env=os.environ | dates, check=True, capture_output=True
        )
        return git(self.cwd, "rev-parse", "HEAD")

    def commit(self, files, message="Change", *options):
        write(self.cwd, files)
        git(self.cwd, "add", "--all")
        return self.dated("commit", "--message", message, *options)

    def creates(self, name, content):
        def step():
            write(self.cwd, {name: content})
            return {"type": "create", "filePath": str(self.cwd / name), "content": content}

        return "Write", {"file_path": name}, step

    def appends(self, name, line):
        def step():
            before = (self.cwd / name).read_text()
            write(self.cwd, {name: f"{before}{line}\n"})
            hunk = [*(f" {kept}" for kept in before.splitlines()[-3:]), f"+{line}"]
            return {"filePath": str(self.cwd / name), "structuredPatch": [{"lines": hunk}]}

        return "Edit", {"file_path": name}, step

    def runs(self, files):
        return "Bash", {"command": "./generate"}, lambda: write(self.cwd, files)

    def commits(self, files=None, *options):
        return "Bash", {"command": "git commit"}, lambda: self.commit(files or {}, "Change", *options)

    def turn(
        self, *calls, prompt="Do it", queued=None, model=SONNET, seconds=60, output=0, is_interrupted=False
    ):
        """Plays a turn, of `seconds` if it makes no call. `queued` is the prompt that Commander typed."""
        clock, session = self.clock, Session.objects.get(pk=self.session.pk)
        if queued:
            Launch.objects.filter(pk=session.launch_id).update(typed_prompt=queued)
            prompt = queued.text

        def said(kind, content, seconds=10, **fields):
            message = {"role": kind, "content": content}
            return {
                "type": kind,
                "uuid": billing.new_id(),
                "timestamp": clock.stamp(seconds),
                "message": message,
                **fields,
            }

        records = [said("user", prompt)]
        for number, (name, inputs, step) in enumerate(calls):
            records.append(
                said("assistant", [{"type": "tool_use", "id": f"t{number}", "name": name, "input": inputs}])
            )
            result = step()
            records.append(
                said("user", [{"type": "tool_result", "tool_use_id": f"t{number}"}], toolUseResult=result)
            )
        records.append(
            billing.reply(model=model, at=clock.stamp(seconds), input_tokens=0, output_tokens=output)
        )
        records[-1]["message"]["stop_reason"] = "end_turn"
        if is_interrupted:
            records.append(said("user", "[Request interrupted by user]", 0))
        path = self.transcripts.path(session.claude_session_id)
        chunk = Chunk(billing.lines(*records), path.stat().st_size if path.exists() else 0)
        billing.append(path, chunk.data)
        ended = [replace(one, conversation_id=path.stem) for one in transcript_turns.split([chunk])]
        seen = Observation(str(session.launch_id), Presence.ALIVE, ended_turns=tuple(ended), model=model)
        turns.store(session, seen, has_launch_ended=False)


@pytest.fixture
def hire(begin, project, tmp_path):  # noqa: F811
    """`hire("developer")` is a session in a new worktree, or in that of the worker whom it `joins`."""
    clock, transcripts = Clock(), billing.Folder(tmp_path / "config", Account.objects.get())

    def hired(persona_id="developer", *, joins=None, worktree=True, conversation_id=None, **fields):
        persona, owner = Persona.objects.get(pk=persona_id), User.objects.get(username="admin")
        session = services.create(actor=owner, project=project, persona=persona, **fields)
        if joins:
            baseline = Baseline.objects.get(session=joins.session)
            baseline.session, baseline.is_handed_over = session, True
            baseline.save(force_insert=True)
        begun = begin(session, worktree=worktree)
        session = Session.objects.get(pk=session.pk)
        recipe.of(session, transcripts.account, mode=LaunchMode.NEW).store_on(session)
        session.claude_session_id = conversation_id or str(uuid.uuid4())
        session.save()
        conversations.link(session, session.claude_session_id)
        return Worker(begun.client, session, Path(begun.cwd), clock, transcripts)

    return hired
