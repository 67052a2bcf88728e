"""Conversations that Commander did not launch are made up from the CLI's own totals, once."""

import importlib
import json
import random
from collections import Counter
from datetime import UTC, datetime

import pytest
from django.apps import apps
from django.core.management import call_command

from claude_code.telemetry import spool
from claude_code.telemetry.events import Batch
from claude_code.transcript.bills import Bill, Charge, Tokens
from tests.support.billing import SONNET, Folder, append, lines, new_id, reply
from transcripts.scanning import scanner
from usage import ledger, reports, side_requests
from usage.models import Coverage, LedgerEntry, Slice, StoredCostState

HAIKU = "claude-haiku-4-5"


class Terminal:
    """Writes what Claude Code 2.1.358 writes, and keeps the true bill."""

    def __init__(self):
        self.now = int(datetime.now(UTC).timestamp()) - 50_000
        self.files = {}
        self.billed = Counter()

    def tick(self):
        self.now += 7
        return datetime.fromtimestamp(self.now, UTC).isoformat()

    def start(self, *, resume=None, fork=None):
        self.name = resume or new_id()
        earlier = self.files.get(resume or fork, [])
        states = [record for record in earlier if record["type"] == "cost-state"]
        self.totals = json.loads(json.dumps(states[-1]["modelUsage"])) if states else {}
        self.started = states[-1]["startTime"] if states else (self.now + 1) * 1000
        if not resume:
            self.files[self.name] = [
                {"requestSessionId": fork, **record, "sessionId": self.name}
                for record in earlier
                if record["type"] == "assistant"
            ]
        self.write({"type": "attachment", "timestamp": self.tick()})
        return self.name

    def write(self, record):
        self.files[self.name].append({**record, "sessionId": self.name})

    def aside(self, tokens, *, model=SONNET, searches=0):
        self.tick()
        usage = self.totals.setdefault(model, {})
        for name, amount in (("inputTokens", tokens), ("outputTokens", 1), ("webSearchRequests", searches)):
            usage[name] = usage.get(name, 0) + amount
        self.billed.update(input=tokens, output=1, webSearches=searches)

    def turn(self, tokens, *, model=SONNET, answered_by=None):
        self.aside(tokens, model=model)
        answer = reply(model=answered_by or model, at=self.tick(), input_tokens=tokens, output_tokens=1)
        self.write({**answer, "requestedModel": model})

    def leave(self):
        state = {"type": "cost-state", "startTime": self.started, "modelUsage": self.totals}
        for _ in range(2):
            self.write(json.loads(json.dumps(state)))

    def save(self, folder, *names):
        for name in names or self.files:
            path = folder.path(name)
            have = path.read_bytes() if path.exists() else b""
            append(path, lines(*self.files[name])[len(have) :])


@pytest.fixture
def cli():
    return Terminal()


def counts(totals):
    return Counter({name: totals[name] for name in ("input", "output", "webSearches")})


def inputs(name):
    return reports.of_conversations([name]).totals.input


def test_side_requests_count_when_the_cli_leaves_and_until_then_the_total_is_a_lower_bound(
    cli, folder, stats, capsys
):
    cli.start()
    cli.aside(50, model=HAIKU)
    cli.turn(100)
    cli.aside(300_000, searches=5)
    cli.save(folder)
    assert (stats()["totals"]["input"], stats()["lowerBound"]) == (100, True)

    cli.leave()
    cli.save(folder)
    report = stats()
    assert (counts(report["totals"]), report["lowerBound"]) == (cli.billed, False)
    assert report["side"]["costUsd"] == pytest.approx(300_000 * 2e-6 + 1e-5 + 0.05 + 50e-6 + 5e-6)
    call_command("usage", "--json")
    (side,) = json.loads(capsys.readouterr().out)["side_by_day_model"].values()
    assert {model: cell["input"] for model, cell in side.items()} == {HAIKU: 50, SONNET: 300_000}

    cli.start(resume=cli.name)
    cli.turn(7000)
    cli.save(folder)
    assert (counts(stats()["totals"]), stats()["lowerBound"]) == (cli.billed, True)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_forks_pay_for_their_own_side_requests_in_whatever_order_they_are_read(cli, folder, stats, order):
    names = [cli.start()]
    cli.turn(1)
    cli.aside(20)
    cli.leave()
    for turn, aside in ((300, 4000), (50_000, 600_000)):
        names.append(cli.start(fork=names[0]))
        cli.turn(turn)
        cli.aside(aside)
        cli.leave()
    cli.start(resume=names[0])
    cli.turn(2)
    cli.leave()
    for index in order:
        cli.save(folder, names[index])
        assert counts(stats()["totals"]) <= cli.billed
    assert list(map(inputs, names)) == [23, 4300, 650_000]
    assert not stats()["lowerBound"]


def test_a_conversation_that_moved_is_made_up_once_and_each_account_pays_its_own(
    cli, folder, stats, tmp_path
):
    second = Folder(tmp_path / "second")
    cli.start()
    cli.turn(1)
    cli.aside(20)
    cli.leave()
    cli.save(folder)
    stats()
    cli.start(resume=cli.name)
    cli.turn(300)
    cli.aside(4000)
    cli.leave()
    cli.save(second)
    assert sorted(group["input"] for group in stats()["byAccount"]) == [21, 4300]


@pytest.mark.parametrize(
    ("asked", "answered"),
    [("claude-sonnet-4-5[1m]", "claude-sonnet-4-5-20250929"), ("house-model", "glm-5"), (SONNET, HAIKU)],
)
def test_a_model_that_answers_under_another_name_is_not_counted_twice(cli, folder, stats, asked, answered):
    cli.start()
    cli.turn(1000, model=asked, answered_by=answered)
    cli.aside(30, model=asked)
    cli.leave()
    cli.save(folder)
    assert counts(stats()["totals"]) == cli.billed


@pytest.mark.parametrize(
    ("asked", "answered"),
    [
        ("house-model[1m]", SONNET),
        ("arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc", SONNET),
        (SONNET, "glm-5"),
    ],
)
def test_side_requests_to_a_gateways_name_are_priced_as_the_model_behind_it(
    cli, folder, stats, asked, answered
):
    cli.start()
    cli.turn(1000, model=asked, answered_by=answered)
    cli.save(folder)
    stats()
    cli.aside(30, model=asked, searches=2)
    cli.leave()
    cli.save(folder)
    assert {group["key"]: group["input"] for group in stats()["byModel"]} == {answered: 1030}


def test_an_answer_in_the_first_second_of_a_resume_takes_nothing_from_the_earlier_side_requests(
    cli, folder, stats
):
    cli.start()
    cli.turn(100)
    cli.aside(5000)
    cli.leave()
    cli.start(resume=cli.name)
    cli.now -= 14  # the two ticks of the turn
    cli.turn(700)
    cli.save(folder)
    assert (counts(stats()["totals"]), stats()["lowerBound"]) == (cli.billed, True)


def test_events_lost_between_two_heard_responses_make_a_lower_bound_until_the_cli_leaves(
    cli, folder, stats, settings, tmp_path
):
    settings.HOME = tmp_path
    (tmp_path / "runtime" / (launch_id := new_id())).mkdir(parents=True)
    name = cli.start()

    def heard_turn(number):
        began = cli.now
        cli.turn(100)
        batch = Batch(number, number + 1, began, cli.now, [name], [], [])
        spool.append(spool.path_of(side_requests.spools(), launch_id), spool.Line(folder.account.pk, batch))
        cli.save(folder)

    heard_turn(0)
    assert not stats()["lowerBound"]
    cli.aside(5000, searches=3)
    heard_turn(5)
    assert stats()["lowerBound"]
    cli.leave()
    cli.save(folder)
    assert (counts(stats()["totals"]), stats()["lowerBound"]) == (cli.billed, False)


def test_totals_that_begin_afresh_after_a_crash_leave_the_earlier_turns_a_lower_bound(cli, folder, stats):
    cli.start()
    cli.turn(1000)
    cli.start(resume=cli.name)
    cli.turn(10)
    cli.aside(200)
    cli.leave()
    cli.save(folder)
    assert (counts(stats()["totals"]), stats()["lowerBound"]) == (cli.billed, True)


@pytest.mark.parametrize("junk", [None, 7, [], {"x": 1}, {"x": {"inputTokens": -5, "outputTokens": "9"}}])
def test_a_malformed_cost_state_adds_nothing(folder, stats, junk):
    folder.write(reply(), {"type": "cost-state", "startTime": junk, "modelUsage": junk}, reply(at="soon"))
    assert stats()["totals"]["tokens"] == 15


@pytest.mark.parametrize("may_crash", [False, True])
def test_any_history_of_resumes_and_forks_is_counted_exactly_and_crashes_never_count_extra(
    folder, stats, may_crash
):
    for seed in range(12):
        dice, cli = random.Random(seed), Terminal()
        for _ in range(7):
            how = dice.choice(["resume", "fork", "fork", "new"]) if cli.files else "new"
            cli.start(**({} if how == "new" else {how: dice.choice(list(cli.files))}))
            cli.turn(dice.randrange(1, 10 ** dice.randrange(1, 6)))
            for _ in range(dice.randrange(4)):
                request = dice.choice([cli.turn, cli.aside])
                request(dice.randrange(1, 10 ** dice.randrange(1, 6)), model=dice.choice([SONNET, HAIKU]))
            if not may_crash or dice.random() < 0.7:
                cli.leave()
        for name in dice.sample(list(cli.files), len(cli.files)):
            cli.save(folder, name)
            scanner.scan(first_only=True)
        report = stats()
        assert counts(report["totals"]) <= cli.billed, seed
        assert report["lowerBound"] or counts(report["totals"]) == cli.billed, seed
        assert may_crash or not report["lowerBound"], seed
        for model in (LedgerEntry, Slice, StoredCostState, Coverage):
            model.objects.all().delete()


def test_commanders_own_calls_from_the_first_release_become_side_requests(folder, stats):
    charges = (Charge(HAIKU, Tokens(150_000, 2)), Charge(SONNET, Tokens(30, 4)))
    claim = ledger.Claim("", folder.account.pk)
    at = int(datetime.now(UTC).timestamp())
    for key in ("one-shot:a", "one-shot:b", "msg_1"):
        ledger.add({key: ledger.Response(at, Bill(charges), claim)})
    before = stats()["totals"]
    importlib.import_module("usage.migrations.0002_side_requests").mark_own_calls_as_side_requests(apps, None)
    assert stats()["totals"] == before
    assert stats()["side"]["input"] == 2 * 150_030
