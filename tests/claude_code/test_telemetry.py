"""The receiver of the CLI's events, its spool, and where it passes events on to."""

import json
import random
import uuid
from http.client import HTTPConnection

import httpx
import msgspec
import pytest

from claude_code.config_folder.config import ConfigDir
from claude_code.telemetry import events, forwarding, launching, spool
from node.accounts.operations import Accounts
from node.launches.telemetry_receiver import MAX_BODY_BYTES, TelemetryReceiver

LAUNCH, CONVERSATION, TOKEN = str(uuid.uuid4()), str(uuid.uuid4()), "a" * 64


def export(number, **fields):
    attributes = {
        "session.id": CONVERSATION,
        "event.name": "api_request",
        "event.sequence": number,
        "query_source": "compact",
        "input_tokens": "12",
        **fields,
    }
    pairs = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    record = {"timeUnixNano": str((1_700_000_000 + number) * 10**9), "attributes": pairs}
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": [record]}]}]}


@pytest.fixture
def receiver(tmp_path):
    return TelemetryReceiver(runtimes=tmp_path / "runtime", spools=tmp_path / "spools")


def launch_on(receiver):
    (folder := receiver.runtimes / LAUNCH).mkdir(parents=True)
    contact = launching.Contact(receiver.port, TOKEN, account_id=3)
    (folder / launching.CONTACT_FILE).write_bytes(msgspec.json.encode(contact))
    return f"http://127.0.0.1:{receiver.port}/{LAUNCH}/{TOKEN}"


def post(url, **options):
    return httpx.post(url, trust_env=False, verify=False, **options).status_code


def test_only_a_launchs_own_token_is_taken_and_bad_bodies_are_refused(receiver):
    with receiver.running():
        url = launch_on(receiver)
        for wrong in (url[:-1] + "b", url.replace(LAUNCH, CONVERSATION), url.removesuffix(TOKEN)):
            assert post(wrong, json=export(0)) == 403
        assert post(url, content=b"{") == post(url, content=b"[" * 100_000) == 400
        assert post(url, content=b"\xff", headers={"Content-Type": "application/x-protobuf"}) == 400
        connection = HTTPConnection("127.0.0.1", receiver.port)
        connection.request("POST", httpx.URL(url).path, headers={"Content-Length": str(MAX_BODY_BYTES + 1)})
        assert connection.getresponse().status == 413
    assert not receiver.spools.exists()


def test_it_listens_on_the_same_port_after_a_restart_and_the_spool_shows_what_was_lost(receiver):
    reader = spool.SpoolReader(spool.path_of(receiver.spools, LAUNCH))
    with receiver.running():
        url = launch_on(receiver)
        assert [post(url, json=export(number)) for number in (0, 1, 1)] == [200] * 3
    assert len({request.id for request in reader.read()}) == 2
    assert reader.has_heard_all

    with spool.path_of(receiver.spools, LAUNCH).open("ab") as file:
        file.write(b'{"account_id":3,"bat')  # a crash in mid-write
    with receiver.running():
        assert post(url, json=export(5)) == 200
    assert [request.tokens for request in reader.read()] == [(12, 0, 0, 0, 0)]
    assert [(stretch.first_number, stretch.last_number) for stretch in reader.stretches] == [(0, 1), (5, 5)]


@pytest.mark.parametrize(
    ("fields", "may_be_recorded"),
    [
        ({"query_source": "repl_main_thread"}, None),
        ({"query_source": "agent:builtin:Explore"}, None),
        ({"query_source": "repl_main_thread", "request_status": "cancelled"}, True),
        ({"query_source": "something_new"}, True),
        ({"query_source": "away_summary"}, False),
    ],
)
def test_a_request_is_kept_unless_a_transcript_surely_has_it(fields, may_be_recorded):
    requests = events.batch_of(export(0, **fields)).requests
    assert next((request.may_be_recorded for request in requests), None) is may_be_recorded


def test_events_that_would_name_no_conversation_go_straight_to_the_users_collector(tmp_path):
    own = {launching.SWITCH: "1", "OTEL_METRICS_INCLUDE_SESSION_ID": "false"}
    config = Accounts.read_config(ConfigDir(str(tmp_path), is_named=True), str(tmp_path))
    part = launching.part(port=1, launch_id=LAUNCH, account_id=3, variables=own, config=config)
    assert (dict(part.settings), part.receipt["notes"]) == ({}, [launching.NAMELESS_NOTE])


def test_any_export_reads_as_a_batch_that_can_be_spooled_or_as_nothing():
    dice = random.Random(13)
    junk = [None, True, -1, 1e400, 10**40, "nan", "\0\ud800", [], {}, [[]], {"stringValue": []}]

    def spoiled(value):
        if dice.random() < 0.04:
            return dice.choice(junk)
        if isinstance(value, dict):
            return {key: spoiled(item) for key, item in value.items()}
        return [spoiled(item) for item in value] if isinstance(value, list) else value

    whole = export(1, model="m", cost_usd=0.1, cache_creation_tokens=5, cache_creation_1h_tokens=2)
    batches = [events.batch_of(json.loads(json.dumps(spoiled(whole)))) for _ in range(2000)]
    assert None in batches
    for batch in filter(None, batches):
        assert msgspec.json.decode(msgspec.json.encode(batch), type=events.Batch) == batch
        assert all(count >= 0 for request in batch.requests for count in request.tokens)


@pytest.mark.parametrize(
    ("variables", "url", "proxy"),
    [
        ({"ENDPOINT": "https://otel.test/base/"}, "https://otel.test/base/v1/logs", "http://proxy.test"),
        ({"ENDPOINT": "https://a.test", "LOGS_ENDPOINT": "https://in.test/x"}, "https://in.test/x", ""),
        ({}, "http://localhost:4318/v1/logs", ""),
        (
            {"LOGS_PROTOCOL": "grpc", "ENDPOINT": "in.test:4317"},
            f"https://in.test:4317{forwarding.GRPC_METHOD}",
            "",
        ),
    ],
)
def test_the_users_collector_is_found_as_opentelemetry_specifies(variables, url, proxy):
    own = {
        f"OTEL_EXPORTER_OTLP_{name}": value for name, value in {"PROTOCOL": "http/json", **variables}.items()
    }
    own |= {"OTEL_LOGS_EXPORTER": "console, otlp", "HTTPS_PROXY": "http://proxy.test", "no_proxy": "in.test"}
    collector = forwarding.collector_of(own)
    assert (collector.url, collector.proxy) == (url, proxy)
    assert forwarding.collector_of(own | {"OTEL_LOGS_EXPORTER": "none"}) is None
