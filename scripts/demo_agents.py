"""The agents that the demo opens on: two with the same request, one that asks, one done and two at work."""

import shutil
from dataclasses import dataclass

import httpx

from claude_code.program.scripted_model import Json, pause, text, tool
from tests.support.lab import Lab

CART = '''def total(prices, discount=0):
    """The sum of the prices, less a discount in percent."""
    return sum(prices) * (100 - discount) / 100
'''
FILES = {
    "cart.py": CART,
    "orders.py": "from cart import total\n\n\ndef charge(order):\n    return total(order.prices)\n",
    "search.py": "def find(products, words):\n    return [one for one in products if words in one.name]\n",
}
CHECK = """#!/bin/sh
for file in *.py; do
    python3 -m ast "$file" >/dev/null 2>&1 || { echo "$file: syntax error"; exit 1; }
    echo "$file: ok"
done
"""
STORAGE = {
    "question": "Where should saved carts be kept?",
    "header": "Storage",
    "multiSelect": False,
    "options": [
        {"label": "PostgreSQL", "description": "Beside the orders"},
        {"label": "A cookie", "description": "No table, but one device"},
    ],
}
ROUNDED = (
    "Totals are now rounded to whole cents, in `cart.py`.\n\n"
    "- **Cause:** a discount left fractions of a cent.\n"
    "- **Fix:** `total()` rounds once, at the end."
)
TOUR = "Give me a tour"
STEP_S = 3
LAPS = 50  # of three steps, so about eight minutes of work


@dataclass(frozen=True)
class DemoAgent:
    title: str
    persona_id: str
    task: str  # by which the scripted model knows the agent
    script: list[list[Json]]
    permission_mode: str = "manual"


def _studying(*remarks: str) -> list[list[Json]]:
    """A long turn that reads the project's files over and over."""
    lap = [
        [text(remark), pause(STEP_S), tool("Read", file_path=name)]
        for remark, name in zip(remarks, FILES, strict=True)
    ]
    return [*lap * LAPS, [text("I have read everything, and found nothing to change.")]]


CHECKING = [
    [tool("Bash", command="./check.sh", description="Run the project's checks")],
    [text(f"That is the end of my script. Reply `{TOUR}` to watch me write a file.")],
]
AGENTS = [
    DemoAgent("Test the discount codes", "tester", "Check that the discount codes still work.", CHECKING),
    DemoAgent(
        "Upgrade the build image", "devops", "Check that the project builds on the new image.", CHECKING
    ),
    DemoAgent(
        "Design saved carts",
        "architect",
        "Design how a customer saves a cart for later.",
        [
            [tool("AskUserQuestion", questions=[STORAGE])],
            [text("Noted. The design will follow that choice.")],
        ],
    ),
    DemoAgent(
        "Fix the rounding of totals",
        "developer",
        "Some totals have fractions of a cent. Fix that.",
        [
            [tool("Read", file_path="cart.py")],
            [
                tool(
                    "Edit",
                    file_path="cart.py",
                    old_string="sum(prices) * (100 - discount) / 100",
                    new_string="round(sum(prices) * (100 - discount) / 100, 2)",
                )
            ],
            [text(ROUNDED)],
        ],
        permission_mode="acceptEdits",
    ),
    DemoAgent(
        "Find why search is slow",
        "debugger",
        "Search takes two seconds. Find out why.",
        _studying(
            "The cart only adds numbers, so it is not the cause.",
            "Next, whether an order triggers a search.",
            "Search scans every product. Checking its callers.",
        ),
    ),
    DemoAgent(
        "Review the checkout",
        "reviewer",
        "Review the checkout for mistakes.",
        _studying(
            "Checking what a discount over 100% does.",
            "charge() never passes the discount on.",
            "Looking for other users of the prices.",
        ),
    ),
]


def furnish(lab: Lab) -> None:
    for name, content in FILES.items():
        lab.write(f"project/{name}", content)
    lab.write("project/check.sh", CHECK, mode=0o755)
    lab.model.tasks |= {agent.task: agent.script for agent in AGENTS}


def launch(api: httpx.Client) -> None:
    project = api.get("/projects").raise_for_status().json()["results"][0]
    for agent in AGENTS:
        fields = {"title": agent.title, "persona_id": agent.persona_id}
        session = api.post(f"/projects/{project['id']}/sessions", json=fields).raise_for_status().json()
        options = {
            "task": agent.task,
            "permission_mode": agent.permission_mode,
            "worktree": bool(shutil.which("git")),
        }
        api.post(f"/sessions/{session['id']}/launch", json=options).raise_for_status()
