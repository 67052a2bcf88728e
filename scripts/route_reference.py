"""Makes the manual's page of routes from the OpenAPI schema."""

import json
from collections.abc import Iterator
from typing import Any

Schema = dict[str, Any]

HEADING = """# Routes

This page is made from the OpenAPI schema. [The API](api.md) says how to call a route, and a running server
gives the type of every field and answer at `/api/docs`.

Every path starts with `/api`. **Role** is the lowest [role](../explanation/trust.md#roles) that may call the
route. **Takes** lists the query's parameters and the body's fields, with the required ones in bold.
"""
# A route goes under the heading that has the first part of its path.
SECTIONS = {
    "Projects": "projects folders launch-choices",
    "Sessions": "sessions wall outside-agents",
    "The inbox and rules": "approvals notifications rules rule-offers",
    "Worktrees and landing": "worktrees landings blame",
    "Conversations": "claude-sessions search transcripts",
    "Artifacts, screenshots and prompts": "artifacts screenshots prompts",
    "Usage and budgets": "usage quota budgets",
    "Personas": "personas skill-packs models cc manifest cases evaluations",
    "MCP servers, integrations and the vault": "mcp integrations vault",
    "Tasks and runs": "tasks runs",
    "Workflows, schedules and triggers": "workflows workflow-runs schedules triggers hooks",
    "People and accounts": "me users invites tokens accounts account-sharing",
    "Hosts and pools": "hosts pools",
    "The server": "settings audit deletions",
}
PAGING = {"limit", "offset"}


def _fields(body: Schema, components: Schema) -> dict[str, bool]:
    """Each field of a body, and whether it is required."""
    if "$ref" in body:
        return _fields(components[body["$ref"].rpartition("/")[2]], components)
    if "oneOf" in body:
        choices = [_fields(choice, components) for choice in body["oneOf"]]
        return {name: all(other.get(name) for other in choices) for choice in choices for name in choice}
    return {name: name in body.get("required", ()) for name in body.get("properties", {})}


def _takes(operation: Schema, components: Schema) -> str:
    names = {
        f"?{parameter['name']}": parameter.get("required", False)
        for parameter in operation.get("parameters", ())
        if parameter["in"] == "query" and parameter["name"] not in PAGING
    }
    body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
    names |= _fields(body.get("schema", {}), components)
    return " ".join(f"**`{name}`**" if is_required else f"`{name}`" for name, is_required in names.items())


def _section(heading: str, paths: Schema, components: Schema) -> Iterator[str]:
    yield from (f"## {heading}", "", "| Route | Role | Does | Takes |", "|---|---|---|---|")
    examples = []
    for path, operations in paths.items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path.removeprefix('/api')}"
            does = " ".join(operation["description"].split()).replace("|", "\\|")
            yield f"| `{route}` | {operation['x-least-role']} | {does} | {_takes(operation, components)} |"
            content = operation.get("requestBody", {}).get("content", {})
            if example := content.get("application/json", {}).get("example"):
                examples.append(f"{route}\n{json.dumps(example)}")
    if examples:
        yield from ("", "For example:", "", "```text", "\n\n".join(examples), "```")
    yield ""


def page() -> str:
    from drf_spectacular.generators import SchemaGenerator  # it needs Django's settings

    schema = SchemaGenerator().get_schema(request=None, public=True)  # type: ignore[no-untyped-call]
    by_start: dict[str, Schema] = {}
    for path, operations in schema["paths"].items():
        by_start.setdefault(path.split("/")[2], {})[path] = operations
    lines = [HEADING]
    for heading, starts in SECTIONS.items():
        paths = {path: found for start in starts.split() for path, found in by_start.pop(start).items()}
        lines += _section(heading, paths, schema["components"]["schemas"])
    if by_start:
        raise SystemExit(f"Give /api/{next(iter(by_start))} a section in scripts/route_reference.py.")
    return "\n".join(lines)
