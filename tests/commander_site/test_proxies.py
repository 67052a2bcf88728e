"""Behind a proxy, wrong passwords count against the client's address and not the proxy's."""

import ipaddress

import pytest
from django.contrib.auth.models import User

from commander_site import proxies


@pytest.fixture
def log_in(client, seeded, settings):
    settings.PUBLIC_URL = "http://commander.example"
    User.objects.create_superuser("boss", password="right")

    def attempt(password, *, forwarded, peer="172.18.0.2"):
        form = {"username": "boss", "password": password}
        return client.post("/login", form, REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded).status_code

    return attempt


def test_one_clients_wrong_passwords_lock_nobody_else_out(log_in):
    for _ in range(5):
        log_in("wrong", forwarded="203.0.113.9")

    assert log_in("right", forwarded="198.51.100.1, 203.0.113.9") == 429
    assert log_in("right", forwarded="198.51.100.1") == 302


def test_made_up_addresses_give_no_endless_tries(log_in, monkeypatch):
    monkeypatch.setattr(proxies, "FAILURES_THROUGH_A_PRESUMED_PROXY", 8)
    for number in range(8):
        log_in("wrong", forwarded=f"203.0.113.{number}")

    assert log_in("right", forwarded="203.0.113.99") == 429
    assert log_in("right", forwarded="", peer="127.0.0.1") == 302


@pytest.mark.parametrize(
    ("listed", "peer", "forwarded", "client"),
    [
        ([], "127.0.0.1", "192.0.2.1, 192.0.2.2", "192.0.2.2"),
        ([], "::ffff:10.0.0.5", "192.0.2.2:5040", "192.0.2.2"),
        ([], "100.64.0.5", "[2001:db8::1]:5040", "2001:db8::1"),
        ([], "10.0.0.5", "unknown", "10.0.0.5"),
        ([], "11.0.0.5", "192.0.2.2", "11.0.0.5"),
        (["11.0.0.0/24"], "11.0.0.5", "192.0.2.1, 192.0.2.2, 11.0.0.6", "192.0.2.2"),
        (["11.0.0.0/24"], "10.0.0.5", "192.0.2.2", "10.0.0.5"),
    ],
)
def test_only_a_proxy_is_believed(rf, settings, listed, peer, forwarded, client):
    settings.PUBLIC_URL = "http://commander.example"
    settings.TRUSTED_PROXIES = [ipaddress.ip_network(network) for network in listed]

    assert proxies.client_address(rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == client
