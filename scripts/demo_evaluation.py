"""The demo's evaluation. Its scripted model minds an empty list only when the prompt says so."""

from dataclasses import dataclass
from typing import Any

import httpx

from claude_code.program.scripted_model import Json, text, tool
from tests.support.lab import Lab

PERSONA = {"id": "scripted-helper", "name": "Helper (scripted demo)", "emoji": "🧪", "model": "sonnet"}
FIRST = "You write small Python helpers. Keep each one short."
RULE = "Before you finish, make sure that an empty list works too."
SECOND = f"{FIRST}\n\n{RULE}"


@dataclass(frozen=True)
class Exercise:
    name: str
    gives: str
    formula: str
    of_4_and_2: int

    @property
    def task(self) -> str:
        return f"Add {self.name}.py, whose {self.name}(prices) gives {self.gives}, or 0 for an empty cart."

    @property
    def hidden_test(self) -> str:
        checks = f"assert {self.name}([4, 2]) == {self.of_4_and_2}\nassert {self.name}([]) == 0\n"
        return f"from {self.name} import {self.name}\n\n{checks}print('Both checks passed.')\n"

    def script(self, *, is_careful: bool) -> list[list[Json]]:
        guard = "    if not prices:\n        return 0\n" if is_careful else ""
        code = f"def {self.name}(prices):\n{guard}    return {self.formula}\n"
        remark = " An empty list gives 0." if is_careful else ""
        return [
            [tool("Write", file_path=f"{self.name}.py", content=code)],
            [text(f"I added {self.name}().{remark} This answer is scripted.")],
        ]


EXERCISES = [
    Exercise("average", "the mean price", "sum(prices) / len(prices)", 3),
    Exercise("cheapest", "the lowest price", "min(prices)", 2),
    Exercise("dearest", "the highest price", "max(prices)", 4),
    Exercise("spread", "the range of the prices", "max(prices) - min(prices)", 2),
    Exercise("subtotal", "the sum of the prices", "sum(prices)", 6),  # both versions get this one right
    Exercise("latest", "the last price", "prices[-1]", 2),
    Exercise("earliest", "the first price", "prices[0]", 4),
]


def furnish(lab: Lab) -> None:
    for exercise in EXERCISES:  # the later of two that a prompt has is the one that plays
        lab.model.tasks[exercise.task] = exercise.script(is_careful=False)
        lab.model.tasks[f"{RULE}\n\nYour task:\n{exercise.task}"] = exercise.script(is_careful=True)


def start(api: httpx.Client) -> Any:
    """Returns the evaluation, or the refusal of a machine that has no git or no sandbox."""
    project = api.get("/projects").raise_for_status().json()["results"][0]
    api.post("/personas", json=PERSONA | {"current_prompt": FIRST}).raise_for_status()
    persona = f"/personas/{PERSONA['id']}"
    for exercise in EXERCISES:
        case = {
            "name": f"Scripted: {exercise.gives}",
            "project_id": project["id"],
            "base": "HEAD",
            "task": exercise.task,
            "check_command": "python3 hidden_test.py",
            "hidden_files": {"hidden_test.py": exercise.hidden_test},
        }
        if not (answer := api.post(f"{persona}/cases", json=case)).is_success:
            return answer.json()
    plan = {"variants": [{"version": 1}, {"prompt": SECOND}], "repeats": 1, "budget_usd": 5}
    return api.post(f"{persona}/evaluations", json=plan).json()
