"""Which of a provider's answers log a browser in. The provider is a stand-in on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx
import jwt
import pytest

OTHER = "https://other.example.invalid"
REFUSED = {
    "another nonce": {"nonce": "another"},
    "no nonce": {"nonce": None},
    "another issuer": {"iss": OTHER},
    "no issuer": {"iss": None},
    "another client": {"aud": "another"},
    "expired": {"exp": 1},
    "another person than userinfo names": {"sub": "8"},
}


class Answering(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.dumps(self.server.answers[self.path]).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.do_GET()


@pytest.fixture
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Answering) as server:
        server.url = url = f"http://127.0.0.1:{server.server_port}"
        endpoints = {f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "userinfo")}
        server.answers = {
            "/.well-known/openid-configuration": {"issuer": url, **endpoints},
            "/userinfo": {"sub": "7", "preferred_username": "ann"},
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_only_an_answer_from_this_provider_to_this_attempt_logs_in(provider, make_commander):
    variables = {"ISSUER": provider.url, "CLIENT_ID": "commander", "OPERATOR_GROUPS": "*"}
    env = {f"COMMANDER_OIDC_{name}": value for name, value in variables.items()}
    commander = make_commander(env=env).start()

    def is_let_in(claims=None, **query):
        with httpx.Client(base_url=commander.url, trust_env=False, timeout=30) as browser:
            asked = dict(parse_qsl(urlsplit(browser.get("/login/sso").headers["Location"]).query))
            said = {"iss": provider.url, "aud": "commander", "sub": "7", "exp": time.time() + 600}
            said |= {"nonce": asked["nonce"], **(claims or {})}
            id_token = jwt.encode({name: value for name, value in said.items() if value}, "made-up" * 5)
            provider.answers["/token"] = {"access_token": "made-up", "id_token": id_token}
            page = browser.get("/login/sso/callback", params={"code": "1", "state": asked["state"]} | query)
            assert page.status_code < 500
            return browser.get("/api/me").is_success

    assert [fault for fault, claims in REFUSED.items() if is_let_in(claims)] == []
    assert [is_let_in(iss=OTHER), is_let_in(state="another"), is_let_in(code="")] == [False] * 3
    assert is_let_in(iss=provider.url)

    provider.answers["/.well-known/openid-configuration"]["issuer"] = OTHER
    assert "calls itself" in httpx.get(f"{commander.url}/login/sso", trust_env=False).text
