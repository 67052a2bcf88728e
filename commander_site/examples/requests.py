"""Example bodies for the routes that scripts POST to most."""

from typing import Any

BODIES: dict[str, dict[str, Any]] = {
    "/api/approvals/{id}": {"decision": "deny", "message": "Use the staging database."},
    "/api/budgets": {"project_id": 1, "period": "monthly", "usd": 200},
    "/api/hosts": {"name": "build", "command": ["ssh", "build", "commander", "node"]},
    "/api/personas": {"id": "tester", "name": "Tester", "current_prompt": "Write the missing tests."},
    "/api/personas/{id}/cases": {
        "project_id": 1,
        "base": "main",
        "task": "Make the cart reject a negative quantity.",
        "check_command": "npm test",
    },
    "/api/personas/{id}/evaluations": {"versions": [3, 5], "budget_usd": 20},
    "/api/projects": {"path": "~/code/shop", "check_command": "npm test"},
    "/api/projects/{project_id}/sessions": {"persona_id": "developer", "title": "Login page"},
    "/api/runs": {
        "persona_id": "developer",
        "project_path": "~/code/shop",
        "task": "Fix the tests.",
        "worktree": True,
        "unattended": True,
        "sandbox_auto_allow": True,
        "budget_usd": 2,
    },
    "/api/schedules": {
        "cron": "0 3 * * 1-5",
        "timezone": "Europe/Berlin",
        "project_id": 1,
        "persona_id": "developer",
        "task": "Update the dependencies, and run the tests.",
    },
    "/api/sessions/{id}/launch": {"task": "Add a login page.", "worktree": True},
    "/api/sessions/{session_id}/commit": {"message": "Add a login page"},
    "/api/sessions/{session_id}/hand-off": {"persona_id": "reviewer", "task": "Look for missing tests."},
    "/api/sessions/{session_id}/prompts": {"text": "Now add tests."},
    "/api/tasks/batch": {
        "project_id": 1,
        "persona_id": "developer",
        "launch": True,
        "texts": ["Add a login page.", "Add a logout button."],
    },
    "/api/triggers": {
        "project_id": 1,
        "persona_id": "developer",
        "task": "Find the cause of this alert.",
        "budget_usd": 2,
    },
    "/api/vault": {"name": "shop database", "generate": True},
    "/api/workflows/{id}/runs": {"project_id": 1, "task": "Add a login page.", "budget_usd": 5},
    "/api/worktrees/{worktree_id}/land": {"message": "Add a login page", "method": "squash"},
}


def add_to_schema(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    for path, body in BODIES.items():
        result["paths"][path]["post"]["requestBody"]["content"]["application/json"]["example"] = body
    return result
