"""How long a permission request takes to reach the inbox, among fifty terminals with one flooding.

The clock starts when the model is about to send its tool call, so the CLI's own time is included. It stops
when a client that does as the console does, a fetch after each push, holds the card.
"""

import json
import threading
import time
from statistics import median

from claude_code.program.scripted_model import hold, tool
from tests.support.commander import Agent
from tests.support.waiting import wait_for

from ..crowd import gathered
from ..figures import Figure

ROUNDS = 10
LIMIT_S = 1.0


def run() -> list[Figure]:
    with gathered() as crowd:
        agent = crowd.commander.launch()
        agent.ask("Warm up.")
        with crowd.flooding():
            times = [_one_request(agent) for _ in range(ROUNDS)]
    return [
        Figure(what=what, unit="s", value=value, peer="the limit", peer_value=LIMIT_S, at_most=1)
        for what, value in [("request to card, median", median(times)), ("slowest", max(times))]
    ]


def _one_request(agent: Agent) -> float:
    commander, release = agent.commander, threading.Event()
    model = commander.lab.model
    model.scripts["ask"] = [[hold(release), tool("Bash", command="touch asked")]]
    earlier = len(model.turns())
    agent.send("RUN:ask")
    wait_for(lambda: len(model.turns()) > earlier, "the model's turn")
    with commander.socket("/ws/events") as events:
        events.recv(30)
        began = time.perf_counter()
        release.set()
        cards: list[dict[str, object]] = []
        while not cards:
            if "inbox" in json.loads(events.recv(30)).get("topics", []):
                cards = commander.api.results("/approvals")
        taken = time.perf_counter() - began
    commander.api.ok("POST", f"/approvals/{cards[0]['id']}", {"decision": "deny"})
    agent.settle()
    return taken
