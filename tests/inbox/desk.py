"""An agent with scripts to run, and the inbox in which its requests arrive."""

import itertools
import json

from claude_code.program.scripted_model import tool

COLOUR = {
    "question": "Which colour?",
    "header": "Colour",
    "multiSelect": False,
    "options": [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}],
}
_serials = itertools.count()


def bash(command, **more):
    return tool("Bash", command=command, **more)


class Desk:
    def __init__(self, commander, agent=None):
        self.commander = commander
        self.lab = commander.lab
        self.agent = agent or commander.launch()

    def script(self, *turns):
        """Gives the prompt that plays these turns."""
        name = f"desk{next(_serials)}"
        self.lab.model.scripts[name] = list(turns)
        return f"RUN:{name}"

    def play(self, *calls):
        self.agent.send(self.script(list(calls)))

    def delegate(self, *calls):
        prompt = self.script(list(calls))
        self.play(tool("Agent", description="Help", prompt=prompt, subagent_type="general-purpose"))

    def cards(self, kind=None):
        found = self.commander.api.results("/approvals", session=self.agent.id)
        return [card for card in found if kind in (None, card["kind"])]

    def card(self, kind="permission"):
        return self.agent.wait(lambda: self.cards(kind), f"a {kind} card")[0]

    def post(self, card, decision, **body):
        return self.commander.api.post(f"/approvals/{card['id']}", json={"decision": decision, **body})

    def answer(self, card, decision, **body):
        response = self.post(card, decision, **body)
        assert response.status_code == 200, response.text

    def wait_until_gone(self, card):
        self.agent.wait(lambda: card["id"] not in [one["id"] for one in self.cards()], "the card to go")

    def wait_for_file(self, name):
        self.agent.wait((self.lab.project / name).exists, name)

    def wait_until_told(self, text):
        def was_told():
            return any(text in json.dumps(turn.body["messages"]) for turn in self.lab.model.turns()[-3:])

        self.agent.wait(was_told, f"the model to be told {text!r}")

    def audited(self):
        events = self.commander.api.results("/audit", action="approval.answer")
        return [(event["actor"], event["details"]["decision"]) for event in reversed(events)]
