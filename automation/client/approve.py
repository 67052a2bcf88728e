"""`commander approve`, and the answering that `commander deny` shares."""

from argparse import Namespace
from typing import Any

from automation.client import text
from automation.client.exits import Exit, Failure
from automation.client.server import Refused, Server

A_RULE = "(project rule)"  # as a card's `answered_by`


def perform(options: Namespace) -> Exit:
    server = Server()
    body = {"decision": options.decision, "message": options.message}
    if options.answer:
        body["answers"] = _by_question(server, options.cards[0], options.answer)
    return answer_each(server, options, body)


def _by_question(server: Server, card_id: int, answers: list[str]) -> dict[str, str]:
    """Nothing for a card that has gone, since the server then says who answered it."""
    card = next((card for card in server.results("/approvals", notices=True) if card["id"] == card_id), None)
    if card is None:
        return {}
    questions = [one["question"] for one in card["details"]["questions"]]
    if len(questions) != len(answers):
        raise Failure(
            f"Card {card_id} has {len(questions)} questions. Give --answer once for each, in order.",
            Exit.MISUSED,
        )
    return dict(zip(questions, answers, strict=True))


def _answer(server: Server, card_id: int, body: dict[str, Any]) -> Any:
    """The rule that one card makes answers the identical ones at once, which is what was asked for."""
    try:
        return server.post(f"/approvals/{card_id}", body)
    except Refused as refusal:
        if body["decision"] == "allow_project" and refusal.body.get("answered_by") == A_RULE:
            return {"id": card_id, "decision": refusal.body["decision"], "answered_by": A_RULE}
        raise


def answer_each(server: Server, options: Namespace, body: dict[str, Any]) -> Exit:
    """A refusal for one card does not keep the answer from the others."""
    code, outcomes = Exit.DONE, []
    for card_id in dict.fromkeys(options.cards):
        try:
            outcomes.append(_answer(server, card_id, body))
        except Refused as refusal:
            outcomes.append({"id": card_id, "error": str(refusal), "code": refusal.code})
            text.tell(f"Card {card_id}: {refusal}")
            code = refusal.exit_code
        else:
            text.tell(f"Answered card {card_id}: {body['decision']}.")
    if options.json:
        text.print_json(outcomes)
    return code
