"""The files in deploy/, used as docs/guides/server/server.md says."""

import configparser
import re
import shutil
import socket
import ssl
import subprocess

import httpx
import pytest
from websockets.sync.client import connect

from tests.support.commander import Terminal
from tests.support.folders import paths_under
from tests.support.lab import CHECKOUT
from tests.support.waiting import wait_for

PASSWORD = "a long made-up password"
PROXY_TIMEOUT_S = 25


@pytest.fixture
def port():
    """A port for Caddy. While it is bound here, and not listening, the system gives it to nobody else."""
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def shakes_hands(port, trust):
    try:
        with socket.create_connection(("127.0.0.1", port), timeout=30) as plain:
            trust.wrap_socket(plain, server_hostname="localhost").close()
    except OSError:
        return False
    return True


def start_caddy(lab, *, site, port, upstream):
    """With Caddy's own authority in place of a public one, and a timeout on quiet connections."""
    recipe = (CHECKOUT / "deploy/Caddyfile").read_text()
    block = re.search(rf"^{re.escape(site)} (\{{.*?^\}})", recipe, re.MULTILINE | re.DOTALL)[1]
    impatient = f"127.0.0.1:{upstream} {{\ntransport http {{\nread_timeout {PROXY_TIMEOUT_S}s\n}}\n}}"
    options = "admin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects"
    block = block.replace("127.0.0.1:8642", impatient).replace("{", "{\nbind 127.0.0.1", 1)
    config = lab.write("Caddyfile", f"{{\n{options}\n}}\nlocalhost:{port} {block}\n")
    log = lab.root / "caddy.log"
    with log.open("w") as output:
        subprocess.Popen(["caddy", "run", "--config", config], env=lab.env, stderr=output)
    wait_for(lambda: "certificate obtained" in log.read_text(), "Caddy's certificate")
    trust = ssl.create_default_context(cafile=paths_under(lab.home, "root.crt")[0])
    wait_for(lambda: shakes_hands(port, trust), "Caddy to use it")  # it says so before it has loaded it
    return trust


def submit(browser, url, **fields):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(url).text)[1]
    return browser.post(url, data={"csrfmiddlewaretoken": token, **fields})


@pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed.")
@pytest.mark.parametrize(("site", "path"), [("commander.example.com", ""), ("example.com", "/commander")])
def test_behind_caddy_a_terminal_outlasts_the_proxys_timeout(make_commander, lab, port, site, path):
    origin = f"https://localhost:{port}"
    commander = make_commander(env={"COMMANDER_PUBLIC_URL": origin + path}).start()
    trust = start_caddy(lab, site=site, port=port, upstream=commander.port)
    shell = commander.launch(mode="shell")

    with httpx.Client(verify=trust, headers={"Origin": origin}, follow_redirects=True) as browser:
        console = submit(
            browser, commander.setup_link(), username="a", password1=PASSWORD, password2=PASSWORD
        )
        assert (console.url, console.status_code) == (f"{origin}{path}/", 200)
        assert "max-age" in console.headers["Strict-Transport-Security"]
        assert browser.get(origin + re.search(r'src="([^"]+main\.js[^"]*)"', console.text)[1]).is_success
        cookies = {"Cookie": "; ".join(f"{name}={value}" for name, value in browser.cookies.items())}
    assert httpx.get(f"{commander.url}/login").headers["Location"] == f"{origin}{path}/login"
    assert httpx.get(f"{commander.url}/healthz").is_success

    url = f"wss://localhost:{port}{path}/ws?session={shell.id}"
    # Like a browser, it sends no ping of its own.
    with connect(url, ssl=trust, origin=origin, additional_headers=cookies, ping_interval=None) as link:
        terminal = Terminal(link)
        terminal.type(f"sleep {2 * PROXY_TIMEOUT_S}; echo awake-$((6 * 7))\n")
        terminal.read_until(lambda: b"awake-42" in terminal.output, timeout=4 * PROXY_TIMEOUT_S)
        terminal.type("echo again-$((6 * 7))\n")
        terminal.expect_output("again-42")


def test_a_restart_as_the_unit_makes_it_leaves_terminals_running(commander):
    unit = configparser.ConfigParser()
    unit.read(CHECKOUT / "deploy/commander.service")
    assert unit["Service"]["KillMode"] == "process"  # SIGTERM goes to the server alone
    shell = commander.launch(mode="shell")
    pid = shell.row()["pid"]

    commander.process.terminate()
    assert commander.process.wait(30) == 0
    commander.start()

    terminal = shell.terminal()
    terminal.type("echo still-$$\n")
    terminal.expect_output(f"still-{pid}")


@pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed.")
def test_caddys_site_for_triggers_passes_their_addresses_and_nothing_else(commander, lab, port):
    trust = start_caddy(lab, site="hooks.example.com", port=port, upstream=commander.port)
    work = {"project_id": commander.project()["id"], "persona_id": "developer", "task": "Do it."}
    trigger = commander.api.ok("POST", "/triggers", work | {"budget_usd": 1, "filter": {"event": "push"}})

    with httpx.Client(verify=trust, base_url=f"https://localhost:{port}", trust_env=False) as forge:
        secret = {"Authorization": f"Bearer {trigger['secret']}"}
        assert forge.post(httpx.URL(trigger["url"]).path, headers=secret).json()["state"] == "ignored"
        for path in ("/login", "/api/tokens", "/api/hooks/%2e%2e/tokens"):
            assert forge.post(path, headers=commander.api.headers).status_code == 404
