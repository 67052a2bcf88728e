"""Cuts the link, kills the node and kills the server at random, with the far clock five minutes off."""

import contextlib
import random
import shutil
import sys
import threading
from datetime import UTC, datetime

import pytest

from claude_code.program.scripted_model import hold, text
from tests.support import clocks
from tests.support.bills import counted_in_full
from tests.support.far import Far
from tests.support.mirrors import is_mirrored
from tests.support.waiting import wait_for

ROUNDS = 8

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="shifting a clock needs Linux and a C compiler"
)


@contextlib.contextmanager
def cut_link(far):
    far.cut()
    yield
    far.restore()


@contextlib.contextmanager
def killed_node(far):
    far.kill_nodes()
    yield


@contextlib.contextmanager
def killed_server(far):
    far.commander.kill()
    yield
    far.commander.start()


@pytest.mark.timeout(600)
@pytest.mark.parametrize(("seed", "offset_s"), [(1, 300), (2, -300)])
def test_each_prompt_arrives_once_and_nothing_is_lost(commander, lab, seed, offset_s):
    chance, variables = random.Random(seed), clocks.shifted_by(offset_s, lab.root)
    with contextlib.closing(Far(commander, env=variables)) as far:
        far.lab.write("home/.bash_profile", f"export LD_PRELOAD={variables['LD_PRELOAD']}\n")
        agents = [far.add().launch(task="Begin"), far.launch(task="Begin too")]
        pids = [agent.settle()["pid"] for agent in agents]
        sent = {agents[0]: ["Begin"], agents[1]: ["Begin too"]}
        faults = chance.sample([cut_link, killed_node, killed_server] * 3, ROUNDS)

        for number, fault in enumerate(faults):
            agent, released, script = chance.choice(agents), threading.Event(), f"round{number}"
            lab.model.scripts[script] = [[hold(released), text(f"Answer {number}.")]]
            sent[agent].append(f"RUN:{script}")
            prompt_id = agent.send(f"RUN:{script}")["id"]
            moment = chance.choice(["queued", "being typed", "asked"])
            if moment == "being typed":
                agent.wait(lambda: state_of(agent, prompt_id) != "queued", moment, 90)  # noqa: B023
            elif moment == "asked":
                agent.wait(lambda: heard(lab, sent[agent]) == sent[agent], moment, 90)  # noqa: B023
            with fault(far):
                released.set()

        for agent, pid in zip(agents, pids, strict=True):
            wait_for(lambda: heard(lab, sent[agent]) == sent[agent], "every prompt, once", 120)  # noqa: B023
            wait_for(lambda: agent.row()["reachable"], "the link")  # noqa: B023
            row = agent.settle()
            assert (row["pid"], row["last_turn"]["outcome"]) == (pid, "done")
        far_now = datetime.fromisoformat(agents[0].ask("What time is it?")["last_turn"]["ended_at"])
        assert (far_now - datetime.now(UTC)).total_seconds() == pytest.approx(offset_s, abs=100)
        assert len(lab.model.turns()) == ROUNDS + 3
        for agent in agents:  # only its last lines can show that no side request went unheard
            agent.stop()
        wait_for(lambda: is_mirrored(far), "the mirror to equal the transcripts")
        counted_in_full(commander)


def state_of(agent, prompt_id):
    return next(prompt["state"] for prompt in agent.prompts() if prompt["id"] == prompt_id)


def heard(lab, sent):
    """The prompts of the model's latest request in the conversation that began as this one did."""
    return [turn.prompts for turn in lab.model.turns() if turn.prompts[0] == sent[0]][-1]
