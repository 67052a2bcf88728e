"""`commander deny`."""

from argparse import Namespace

from automation.client import approve
from automation.client.exits import Exit
from automation.client.server import Server


def perform(options: Namespace) -> Exit:
    return approve.answer_each(Server(), options, {"decision": "deny", "message": options.message})
