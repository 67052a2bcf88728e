"""Reading what a pool may reach, and the rules that come of it."""

import ipaddress
import random
import re

import pytest
import yaml

from core import audit
from mcp import credentials
from mcp.models import McpServer
from tests.support.lab import CHECKOUT
from worktrees.pooled.engines import filter_script
from worktrees.pooled.engines.reachable import place_of


@pytest.mark.parametrize(
    ("entry", "place"),
    [
        ("10.0.4.7", ("10.0.4.7/32", None)),
        ("10.0.4.7/24", ("10.0.4.0/24", None)),
        ("10.0.4.0/24:5432", ("10.0.4.0/24", 5432)),
        ("fd00::1", ("fd00::1/128", None)),
        ("[fd00::1]:80", ("fd00::1/128", 80)),
        ("db", ("db", None)),
        ("DB.internal:5432", ("DB.internal", 5432)),
        ("https://ada:secret@mirror.internal/simple/", ("mirror.internal", 443)),
        *[
            (wrong, None)
            for wrong in ("", "*", "10.0.4", "10.0.4.0/33", "db:0", "db:70000", "db:", "ftp://db")
        ],
        *[(wrong, None) for wrong in ("*.internal", "fe80::1%a; flush ruleset", "http://[fe80::1%25a]/")],
    ],
)
def test_an_entry_is_read_as_people_write_it(entry, place):
    assert place_of(entry) == place


def test_no_entry_puts_its_own_words_in_a_rule():
    chance = random.Random(21)
    pieces = ["10.0.0.1", "fd00::1", "/8", ":", "80", "[", "]", "%", ";", " ", "\n", "http://", "@", "}", "."]
    entries = ["".join(chance.choices(pieces, k=chance.randint(1, 5))) for _ in range(5000)]
    places = list(filter(None, map(place_of, entries)))

    assert len(places) > 100
    assert all(re.fullmatch(r"[\w:./]+", where) and (port or 1) < 1 << 16 for where, port in places)


@pytest.mark.parametrize(
    "written", ["http://${GATEWAY}:8002/mcp", "${vault:address}", "${UNSET:-http://10.0.4.7:8002/mcp}"]
)
def test_an_mcp_servers_address_is_filled_in_first(admin, written):
    assert (
        admin.post("/api/vault", {"name": "address", "secret": "http://10.0.4.7:8002/mcp"}).status_code == 201
    )

    address = credentials.endpoint(audit.SYSTEM, McpServer(endpoint=written), {"GATEWAY": "10.0.4.7"})

    assert list(filter_script.places_in([address])) == [("10.0.4.7", 8002)]


def test_only_the_pools_own_list_comes_before_the_rules_against_metadata_addresses():
    rules = list(filter_script._rules([("10.0.4.0/24", None)]))

    def first(text):
        return next(number for number, rule in enumerate(rules) if text in rule)

    for address in filter_script.METADATA:
        assert first("10.0.4.0/24") < first(f"{address} reject") < first("@given") < first("80, 443")


def test_the_network_policy_leaves_out_what_the_filter_does():
    *_, policy = yaml.safe_load_all((CHECKOUT / "deploy/kubernetes/pool.yaml").read_text())
    left_out = policy["spec"]["egress"][1]["to"][0]["ipBlock"]["except"]

    assert set(filter_script.NOT_PUBLIC) <= set(left_out)
    for address in map(ipaddress.ip_address, filter_script.METADATA):
        assert address.version == 6 or any(address in ipaddress.ip_network(block) for block in left_out)
