"""Examples for the demo's other pages: saved prompts, schedules, a trigger, secrets and skills."""

import shutil

import httpx

from tests.support.lab import Lab

PROMPTS = [
    {
        "title": "Explain the change",
        "body": "Explain what you changed and why, in five lines or fewer.",
        "category": "Review",
    },
    {
        "title": "Write the missing tests",
        "body": "List the cases that no test covers. Write a test for each, and run them all.",
        "category": "Testing",
    },
    {
        "title": "Draft release notes",
        "body": "Draft release notes from the commits since the last tag. Put upgrade steps first.",
        "category": "Writing",
    },
]
SCHEDULES = [
    {
        "name": "Update the dependencies",
        "cron": "0 3 * * 1-5",
        "persona_id": "developer",
        "task": "Update the dependencies, and run the tests.",
    },
    {
        "name": "Weekly review",
        "cron": "0 8 * * 1",
        "persona_id": "reviewer",
        "task": "Review last week's commits.",
    },
]
TRIGGER = {
    "name": "Investigate alerts",
    "persona_id": "debugger",
    "task": "Find the cause of this alert.",
    "budget_usd": 2,
}
VAULT_ENTRIES = [
    {"name": "Staging database", "username": "shop", "url": "postgres://db.example.com/shop"},
    {"name": "Payment sandbox", "username": "shop-test", "url": "https://pay.example.com"},
]
SKILLS = {
    "money": "Keep amounts in whole cents, and round once.",
    "release-notes": "Write release notes with the upgrade steps first.",
}


def furnish(lab: Lab) -> None:
    lab.folder("commander")  # which only its owner may read
    for name, rule in SKILLS.items():
        lab.write(f"commander/skills/{name}/SKILL.md", f"---\ndescription: {rule}\n---\n\n{rule}\n")


def add(api: httpx.Client) -> None:
    project_id = api.get("/projects").raise_for_status().json()["results"][0]["id"]
    api.patch(f"/projects/{project_id}", json={"check_command": "./check.sh"}).raise_for_status()
    for prompt in PROMPTS:
        api.post("/prompts", json=prompt).raise_for_status()
    for entry in VAULT_ENTRIES:
        api.post("/vault", json=entry | {"generate": True}).raise_for_status()
    if not shutil.which("git"):  # what a schedule or a trigger starts gets a worktree
        return
    place = {"project_id": project_id, "sandbox": False}
    for schedule in SCHEDULES:
        api.post("/schedules", json=schedule | place).raise_for_status()
    api.post("/triggers", json=TRIGGER | place).raise_for_status()
