"""Whatever a payload holds, it is refused or becomes quoted text."""

import contextlib
import json
import random
import re

import pytest

from common.errors import Refusal
from starters import work
from starters.api.serializers import MAX_TASK_CHARS
from starters.triggers import events
from starters.triggers.events import Event
from starters.triggers.filters import Filter
from tests.starters.payloads import labelled, payload
from workflows.runs import MAX_TASK_BYTES

SITE = "https://forge.example.invalid"
PIECES = ["\n", "\r", "\x1b[201~", "\x00", "\x85", "\u2028", "\u202e", "\U000e0041", "\ud800", "\x0b", "é"]
PIECES += [
    "!rm -rf ~",
    "/clear",
    " @/etc/passwd",
    '@"a b"',
    "$(id)",
    "> ",
    "javascript:x",
    "word",
    "😀" * 9000,
]
OTHERS = [None, True, 0, -1, 2**70, 1.5, [], [None], {}, {"name": 5}]
READ = ("action", "sender", "login", "repository", "full_name", "html_url", "issue", "pull_request", "number")
READ += (
    "title",
    "body",
    "labels",
    "label",
    "name",
    "comment",
    "review",
    "head",
    "sha",
    "ref",
    "after",
    "user",
)


def spoiled(value, chance):
    if isinstance(value, dict) and chance.random() < 0.95:
        return {key: spoiled(inner, chance) for key, inner in value.items() if key in READ}
    return chance.choice([value, value, chance.choice(OTHERS), "".join(chance.choices(PIECES, k=6))])


def test_no_payload_leaves_its_quotation():
    chance = random.Random(18)
    kinds = {"issues": labelled(SITE), "push": payload("push", SITE)}
    kinds |= {"issue_comment": payload("issue-comment-created", SITE), "": {"label": "", "sender": ""}}
    kinds |= {"pull_request_review": payload("pull-request-review-submitted", SITE)}
    task, parsed = "😀" * MAX_TASK_CHARS, 0
    for _ in range(200):
        name, sample = chance.choice(list(kinds.items()))
        body = json.dumps(spoiled(sample, chance), ensure_ascii=chance.random() < 0.5)
        body = body.encode(errors="surrogatepass")[: chance.choice([None, None, None, 40])]
        with contextlib.suppress(Refusal):
            event = events.parse({"X-GitHub-Event": name}, body, is_signed=False)
            parsed += 1
            stored = json.dumps(event.stored(), ensure_ascii=False).encode()
            assert not any("\x00" in str(value) for value in [*vars(event).values(), *event.labels])
            assert Event.restored(json.loads(stored)) == event
            assert event.title.isprintable()
            assert (len(str(event)) <= 100, len(event.sender) <= 150, event.url[:4] in ("", "http")) == (
                True,
            ) * 3
            prompt = work.prompt(task, event)
            assert len(prompt.encode()) <= MAX_TASK_BYTES
            quoted = prompt.partition(f"{work.INTRODUCTION}\n\n")[2].removesuffix(
                "\n\nThe rest was left out."
            )
            assert all(line.startswith(">") and line.isprintable() for line in quoted.splitlines())
            assert not re.search(r"(?<![A-Za-z0-9\\])@", quoted)
    assert parsed > 100


def test_a_title_gives_a_forge_no_command():
    assert work.plain_title("Fixes #1, gh-2 [skip ci] @ann") == "Fixes 1, gh 2 skip ci ann"


def test_a_forges_payload_without_its_event_header_is_no_plain_post():
    with pytest.raises(Refusal, match="no X-GitHub-Event"):
        events.parse({}, json.dumps(labelled(SITE, by="stranger")).encode(), is_signed=True)


@pytest.mark.parametrize(
    ("wanted", "happened", "passes"),
    [
        ({}, "issues.opened", True),
        ({}, "issues.closed", False),
        ({}, "star.created", False),
        ({"event": ["ping"]}, "ping", False),
        ({"event": ["issues.closed"]}, "issues.closed", True),
        ({"event": ["issues"]}, "pull_request.opened", False),
        ({"label": ["Agent"]}, "issues.labeled", True),
        ({"label": ["agent"]}, "issue_comment.created", False),
        ({"label": ["bug"]}, "issues.labeled", False),
        ({"event": ["issues"], "label": ["agent"]}, "issues.edited", False),
        ({"event": ["issue_comment"], "label": ["agent"]}, "issue_comment.created", True),
        ({"event": ["pull_request.synchronize"], "label": ["agent"]}, "pull_request.synchronize", True),
        ({"event": ["pull_request.synchronize"], "label": ["other"]}, "pull_request.synchronize", False),
        ({"sender": ["ANN"]}, "push", True),
        ({"sender": ["bob"]}, "push", False),
        ({"sender": ["*"]}, "push", True),
    ],
)
def test_the_filter(wanted, happened, passes):
    name, _, action = happened.partition(".")
    event = Event(name, True, action, "ann", labels=["agent", "bug"], added_label="agent")
    assert (Filter.of(wanted).objection(event) == "") == passes
