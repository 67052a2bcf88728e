"""Agents that call MCP tools, and what they were told in answer."""

import json

from claude_code.program.scripted_model import tool
from tests.inbox.desk import Desk


def bind(commander, persona, *bindings):
    commander.api.ok("POST", "/personas", {"id": persona, "name": persona})
    commander.api.ok("PUT", f"/personas/{persona}/mcp-bindings", {"bindings": list(bindings)})


def register(commander, slug, **fields):
    return commander.api.ok("POST", "/mcp/local", {"slug": slug, **fields})


def echo(slug, message):
    return tool(f"mcp__{slug}__echo", message=message)


class ToolUser(Desk):
    def results(self, *calls):
        """Plays the calls in one turn, and gives the result of each as text."""
        prompt = self.script(list(calls))
        self.agent.send(prompt)
        return self.results_of(prompt)

    def connected(self, *slugs):
        """The CLI waits only some seconds for its servers before the first turn.

        It calls no tool, since one might ask first. A message names the tools, or else the list has them.
        """

        def are_offered():
            before = len(self.lab.model.turns())
            self.agent.ask("Which tools do you have?")
            turns = self.agent.wait(lambda: self.lab.model.turns()[before:], "a turn")
            told = json.dumps(turns[-1].body)
            return all(f"mcp__{slug}__" in told for slug in slugs)

        self.agent.wait(are_offered, slugs, timeout=90)
        return self

    def delegated_results(self, *calls):
        prompt = self.script(list(calls))
        self.play(tool("Agent", description="Help", prompt=prompt, subagent_type="general-purpose"))
        return self.results_of(prompt)

    def results_of(self, prompt):
        def found():
            for turn in self.lab.model.turns():
                if turn.prompts[-1].strip().endswith(prompt):
                    said = [message for message in turn.body["messages"] if message["role"] == "user"]
                    blocks = said[-1]["content"] if isinstance(said[-1]["content"], list) else []
                    if results := [block for block in blocks if block["type"] == "tool_result"]:
                        order = json.dumps(turn.body["messages"])
                        results.sort(key=lambda block: order.index(block["tool_use_id"]))
                        return [json.dumps(block["content"]) for block in results]
            return None

        return self.agent.wait(found, f"the results of {prompt}")
