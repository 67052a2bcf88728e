"""Begins sign-ins with made-up names and answers, so that nothing is looked up and no socket is opened.

    python -I discovery_probe.py SDK_SCRIPT

It reads {names, cases}. For each case it prints the failure's reason, and the hosts that a request reached.
"""

import asyncio
import functools
import json
import runpy
import socket
import sys

import httpx2

script, given = runpy.run_path(sys.argv[1]), json.load(sys.stdin)
socket.getaddrinfo = lambda host, *_, **__: [(0, 0, 0, "", (given["names"].get(host, host), 0))]
Client = httpx2.AsyncClient


def outcome(address, issuer, configured):
    reached = set()
    metadata = {
        "resource": address,
        "authorization_servers": [issuer],
        "issuer": issuer,
        "code_challenge_methods_supported": ["S256"],
        **{f"{name}_endpoint": f"{issuer}/{name}" for name in ("token", "authorization")},
    }

    def answer(request):
        reached.add(request.url.host)
        return httpx2.Response(200, json=metadata) if request.method == "GET" else httpx2.Response(401)

    httpx2.AsyncClient = functools.partial(Client, transport=httpx2.MockTransport(answer))
    setup = dict.fromkeys(["resource", "scope", "client_secret"], "")
    setup |= {"address": address, "issuer": configured, "client_id": "given"}
    try:
        asyncio.run(script["begin"](setup, "http://localhost:1/callback"))
    except Exception as error:
        return [script["explain"](error).reason, sorted(reached)]
    return ["", sorted(reached)]


print(json.dumps([outcome(*case) for case in given["cases"]]))
