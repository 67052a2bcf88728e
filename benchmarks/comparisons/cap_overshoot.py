"""How many responses arrive once a cap is reached, the one that reaches it included, in endless loops."""

import random

from claude_code.program.scripted_model import text
from tests.automation.spending import FOREVER, costs, delegate, set_prices, waiting_hooks
from tests.support.commander import Commander

from ..figures import Figure
from ..stage import serving

CAPS = 10
SUB_AGENTS = 4


def run() -> list[Figure]:
    with serving() as commander:
        set_prices(commander)
        commander.lab.model.scripts |= {
            "loop": FOREVER,
            "boss": [[delegate("RUN:loop")] * SUB_AGENTS, [text("Started.")]],
        }
        return [
            Figure(
                what=f"most responses at or past the cap, {who}",
                unit="responses",
                value=_worst(commander, script, agents),
                peer="running agents",
                peer_value=agents,
                at_most=1,
            )
            for who, script, agents in [("one agent", "loop", 1), ("sub-agents", "boss", SUB_AGENTS)]
        ]


def _worst(commander: Commander, script: str, agents: int) -> int:
    assert commander.api is not None
    lab, chance, worst, cap = commander.lab, random.Random(1), 0, 1.0
    lab.model.requests.clear()
    session = commander.create(budget_usd=cap)
    session.launch(task=f"RUN:{script}")
    for _ in range(CAPS):
        session.wait(
            lambda cap=cap: sum(costs(lab)) >= cap and len(waiting_hooks(lab)) == agents, "the pause"
        )
        paid = costs(lab)
        worst = max(worst, sum(sum(paid[: count + 1]) >= cap for count in range(len(paid))))
        cap = sum(paid) + agents * chance.uniform(0.2, 0.4)
        commander.api.ok("PATCH", session.path, {"budget_usd": cap})
    session.stop()
    return worst
