"""Commander's own `claude -p` calls, on the real CLI."""

import base64
import json

import pytest
from django.conf import settings

from claude_code.program.one_shot import Question
from claude_code.program.scripted_model import error, tool
from claude_code.transcript.messages import Image
from core import accounts
from tests.support.conversation_files import PIXEL, Chat
from usage import one_shots, reports


@pytest.fixture
def account(project, lab):
    env = {**lab.account_env, "ANTHROPIC_AUTH_TOKEN": None, "ANTHROPIC_API_KEY": "made-up-key"}
    return accounts.save(actor="test", account=accounts.default(), env=env)


def test_a_brief_is_billed_to_the_conversations_account_and_counted(admin, account, lab):
    private = lab.write("private.txt", "PRIVATE-FILE-BODY")
    chat = Chat(account.config.path, lab.project).user(f"read @{private} now").assistant("Done")

    answer = admin.post(f"{chat.url}/brief").data

    (request,) = lab.model.requests
    assert (answer["brief"], answer["truncated"]) == ("SCRIPTED-ASIDE", False)
    assert request.headers["x-api-key"] == "made-up-key"
    assert "PRIVATE-FILE-BODY" not in json.dumps(request.body)
    totals = reports.of_conversations({chat.sid}).totals
    assert (totals.output, totals.cache_write_1h) == (request.billed["output_tokens"], 100)
    assert answer["cost_usd"] > 0
    assert list(account.config.path.rglob("*.jsonl")) == [chat.path]
    assert list((settings.HOME / "questions").iterdir()) == []


def test_an_image_gets_a_structured_answer_and_a_failure_says_why(account, lab):
    lab.model.scripts["tag"] = [[tool("StructuredOutput", colour="blue")]]
    lab.model.scripts["fail"] = [[error(400, "invalid_request_error")]]
    schema = {"type": "object", "properties": {"colour": {"type": "string"}}}
    image = Image("image/png", base64.b64encode(PIXEL).decode())

    answer = one_shots.ask(Question("Tag it.", "RUN:tag", image, schema), account=account)

    assert answer.structured == {"colour": "blue"}
    assert '"type": "image"' in json.dumps(lab.model.requests[0].body["messages"])
    with pytest.raises(one_shots.NoAnswer, match="scripted failure"):
        one_shots.ask(Question("Tag it.", "RUN:fail", schema=schema), account=account)
    with pytest.raises(one_shots.NoAnswer, match="did not answer"):
        one_shots.ask(Question("Tag it.", "hello", timeout_s=0.01), account=account)
