"""What a sign-in does not take on trust: the metadata, and the way back."""

import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from mcp.connections import sdk
from mcp.models import Connection
from tests.mcp.test_connections import REMOTE, begin, finish, own_home
from tests.support.service import Service

__all__ = ["own_home"]

NAMES = {  # the probe's whole resolver
    "public.test": "1.2.3.4",
    "login.test": "1.2.3.5",
    "office.test": "10.0.0.1",
    "inner.test": "10.0.0.2",
    "loop.test": "127.0.0.1",
    "link.test": "169.254.0.1",
    "mapped.test": "::ffff:10.0.0.2",
}
PRIVATE = ["inner.test", "loop.test", "link.test", "mapped.test", "10.0.0.2", "localhost", "[::1]"]


def test_metadata_leads_into_no_other_network_than_an_admin_named():
    refused = [("public.test", host, "") for host in PRIVATE] + [("office.test", "loop.test", "")]
    taken = [("public.test", "login.test", ""), ("office.test", "inner.test", "")]
    taken += [("public.test", "inner.test", "https://inner.test")]
    cases = [(f"https://{at}/mcp", f"https://{issuer}", entered) for at, issuer, entered in refused + taken]
    command = [sys.executable, "-I", Path(__file__).with_name("discovery_probe.py"), sdk.SCRIPT]
    given = json.dumps({"names": NAMES, "cases": cases})
    probe = subprocess.run(command, input=given, env={}, capture_output=True, text=True, timeout=90)

    assert probe.returncode == 0, probe.stderr
    assert json.loads(probe.stdout) == [
        *(["unsafe_url", [at]] for at, _, _ in refused),
        *(["", sorted([at, issuer])] for at, issuer, _ in taken),
    ]


@pytest.mark.parametrize("flaw", ["iss", "path"])
def test_an_answer_from_another_issuer_is_not_exchanged(ok, admin, notes, flaw):
    ok("post", "mcp/local", {"slug": "notes", **notes.fields})
    address = notes.consent(begin(admin).json()["url"], "ada")
    if flaw == "iss":
        address = address.replace("iss=http", "iss=https")
    else:  # all that tells of it, when a server sends no iss
        address = re.sub(
            r"&iss=[^&]*", "", address.replace(urlsplit(address).path, "/connections/callback/x")
        )
    assert f"The callback's {flaw} " in finish(admin, address).json()["error"]
    assert (notes.control()["access"], Connection.objects.count()) == ([], 0)


@pytest.mark.parametrize(
    ("flaw", "said"),
    [
        ({"issuer": "http://127.0.0.1:9"}, "has a different issuer"),
        ({"resource": "http://127.0.0.1:9/mcp"}, "is for a different resource"),
        ({"code_challenge_methods_supported": ["plain"]}, "does not advertise PKCE"),
        ({"authorization_endpoint": "javascript:void(0)"}, "Expected an http or https URL"),
    ],
)
def test_metadata_is_not_trusted_blindly(ok, admin, flaw, said):
    service = Service()
    names = {"issuer": service.url, "resource": f"{service.url}/mcp", "authorization_servers": [service.url]}
    endpoints = {f"{name}_endpoint": f"{service.url}/{name}" for name in ("token", "authorization")}
    service.answer = lambda call: (200, names | endpoints | flaw) if call.method == "GET" else (401, {})
    try:
        ok("post", "mcp/local", REMOTE | {"endpoint": f"{service.url}/mcp", "oauth": {"clientId": "given"}})
        error = begin(admin).json()["error"]
    finally:
        service.close()
    assert said in error
    assert "ServerSettings" not in error
