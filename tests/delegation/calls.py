"""Calls of Commander's tools: as a scripted model makes them, and as a launch's own server does."""

import json
import uuid

from claude_code.hooks import hook_script
from claude_code.program.scripted_model import tool


def own(name, **arguments):
    return tool(f"mcp__commander__{name}", **arguments)


def tool_results(lab, prompt):
    """The results in the latest request of the conversation whose first prompt holds this text."""
    requests = [request for request in lab.model.turns() if prompt in request.prompts[0]]
    messages = requests[-1].body["messages"] if requests else []
    blocks = [block for one in messages if isinstance(one["content"], list) for block in one["content"]]
    results = [block["content"] for block in blocks if block["type"] == "tool_result"]
    return [found if isinstance(found, str) else found[0]["text"] for found in results]


class Caller:
    """Calls Commander as a launch's own server does, but chooses each call's id."""

    def __init__(self, agent):
        flags = agent.row()["receipt"]["flags"]
        with open(flags[flags.index("--settings") + 1].replace("settings.json", "hook.json")) as file:
            self.contact = json.load(file)

    def __call__(self, name, call_id=None, **arguments):
        """The tool's answer, or the text of its refusal."""
        payload = {"format": 1, "name": name, "arguments": arguments}
        request = {"protocol": 1, "event": "CommanderTool", "call": call_id or uuid.uuid4().hex}
        line = json.dumps(self.contact | request | {"payload": payload}).encode() + b"\n"
        result = hook_script.ask(self.contact["socket"], line, 120)["output"]
        text = result["content"][0]["text"]
        return text if result["isError"] else json.loads(text)
