"""Real MCP and OAuth servers on loopback, from tests/mcp/javascript."""

import re
import shlex
import shutil
import subprocess
import sys
from urllib.parse import quote_plus

import httpx

from tests.support.lab import CHECKOUT
from tests.support.waiting import wait_for

NODE = shutil.which("node")
FOLDER = CHECKOUT / "tests/mcp/javascript"
EVERYTHING = FOLDER / "node_modules/@modelcontextprotocol/server-everything/dist/index.js"
STDIO = shlex.join([str(NODE), str(EVERYTHING), "stdio"])
CLIENT_SECRET = "made-up client:secret+%41"

# Offers the tools of a JSON file, by name with their annotations, as the file is when it is asked.
SMALL_SERVER = """
import json, sys
for line in sys.stdin:
    call = json.loads(line)
    answer = {"error": {"code": -32601, "message": "Unknown method"}}
    if call["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "small", "version": "1"}}
        answer = {"result": {"protocolVersion": "2025-06-18", **about}}
    elif call["method"] == "tools/list":
        listed = json.load(open(sys.argv[1])).items()
        schema = {"type": "object"}
        tools = [{"name": name, "annotations": hints, "inputSchema": schema} for name, hints in listed]
        answer = {"result": {"tools": tools}}
    elif call["method"] == "tools/call":
        answer = {"result": {"content": [{"type": "text", "text": "RAN-" + call["params"]["name"]}]}}
    if "id" in call:
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], **answer}), flush=True)
"""


def small_server(lab, tools):
    """Gives its command. Calling this again changes what it offers."""
    return shlex.join(
        [sys.executable, str(lab.write("small.py", SMALL_SERVER)), str(lab.write("tools.json", tools))]
    )


class NodeServer:
    def __init__(self, log, script, *arguments, **env):
        assert EVERYTHING.exists(), "The test servers are not installed. Run scripts/test."
        self.log = log
        with log.open("w") as output:
            env = {"CLIENT_SECRET": CLIENT_SECRET, **env}
            self.process = subprocess.Popen(
                [NODE, FOLDER / script, *arguments], env=env, stdout=output, stderr=output
            )

    @property
    def url(self):
        return wait_for(lambda: re.search(r"Listening on (\S+)\n", self.log.read_text()), self.log)[1]

    def admitted(self):
        """The tokens that it has accepted, oldest first."""
        return list(dict.fromkeys(re.findall(r"Admitted (\S+)", self.log.read_text())))

    def close(self):
        self.process.kill()
        self.process.wait()


class OAuthServer(NodeServer):
    def __init__(self, log):
        super().__init__(log, "oauth-server.js")
        self.http = httpx.Client(auth=("commander", quote_plus(CLIENT_SECRET)), trust_env=False, verify=False)

    def integration(self, name="issuer"):
        values = {
            "base_url": self.url,
            "client_id": "commander",
            "client_secret": CLIENT_SECRET,
            "scope": "tools",
        }
        return {"name": name, "provider": "datashield_auth", "values": values}

    def introspect(self, token):
        return self.http.post(f"{self.url}/token/introspection", data={"token": token}).json()

    def is_active(self, token):
        return self.introspect(token)["active"]


class ProtectedServer:
    """Runs `protected_server.py`, and plays the browser of a person who signs in to it."""

    def __init__(self, log):
        with log.open("w") as output:
            command = [sys.executable, "-I", FOLDER.with_name("protected_server.py")]
            self.process = subprocess.Popen(command, env={}, stdout=output, stderr=output)
        self.http = httpx.Client(trust_env=False, verify=False, timeout=30)
        self.url = wait_for(lambda: re.search(r"Listening on (\S+)\n", log.read_text()), log)[1]
        self.fields = {"transport": "http", "endpoint": f"{self.url}/mcp", "oauth": {}}

    def control(self, **wishes):
        return self.http.post(f"{self.url}/control", json=wishes).json()

    def consent(self, url, name):
        """Signs in, or with no name declines. Gives the address that the browser is sent back to."""
        answer = self.http.get(url)
        assert answer.status_code == 302, answer.text
        return self.http.get(f"{answer.headers['location']}&name={name}").headers["location"]

    def connect(self, api, name, slug="notes", **asked):
        (server,) = [row for row in api.results("/mcp/connections") if row["slug"] == slug]
        begun = api.ok("POST", "/mcp/sign-ins", {"server_id": server["server_id"], **asked})
        return api.ok("POST", "/mcp/connections", {"address": self.consent(begun["url"], name)})

    def close(self):
        self.http.close()
        self.process.kill()
        self.process.wait()
