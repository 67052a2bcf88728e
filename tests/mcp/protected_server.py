"""The MCP SDK's own OAuth-protected server, on loopback. It prints its address.

    python -I protected_server.py

The SDK does discovery, registration, PKCE, the token endpoint and the check of each token's resource.
This provider is as strict as real ones get: a refresh token works once, and its reuse ends the grant.
`/control` sets what a test wants of it, and tells what has happened.
"""

import asyncio
import html
import secrets
import socket
import time

import uvicorn
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken, AuthorizationCode, RefreshToken, construct_redirect_uri
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse

listener = socket.create_server(("127.0.0.1", 0))
URL = f"http://127.0.0.1:{listener.getsockname()[1]}"
FRESH = {"life_s": 600, "refreshes": 0, "reuses": 0, "holds": False, "is_down": False, "gives_refresh": True}
FRESH |= {"revokes": True, "holds_calls": False, "held_calls": 0}
state = dict(FRESH)


class Provider:
    def __init__(self):
        self.clients, self.asked, self.codes = {}, {}, {}
        self.access, self.refresh, self.spent = {}, {}, {}

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client):
        self.clients[client.client_id] = client

    async def authorize(self, client, params):
        self.asked[key := secrets.token_hex()] = client, params
        return f"{URL}/consent?key={key}"

    async def load_authorization_code(self, client, code):
        return self.codes.get(code)

    async def exchange_authorization_code(self, client, code):
        return self.issue(self.codes.pop(code.code))

    async def load_refresh_token(self, client, token):
        if state["is_down"]:
            raise RuntimeError("The test asked for an outage.")
        if token in self.spent:
            state["reuses"] += 1
            await self.revoke_token(self.spent[token])
        return self.refresh.get(token)

    async def exchange_refresh_token(self, client, token, scopes):
        self.spent[token.token] = token
        await self.revoke_token(token)
        state["refreshes"] += 1
        while state["holds"]:
            await asyncio.sleep(0.02)
        return self.issue(token)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def revoke_token(self, token):
        if not state["revokes"]:
            return
        for held in (self.access, self.refresh):
            for key, other in list(held.items()):
                if (other.client_id, other.subject) == (token.client_id, token.subject):
                    del held[key]

    def issue(self, source):
        about = source.model_dump(include={"client_id", "scopes", "resource", "subject"})
        access, refresh = f"access-{secrets.token_hex()}", f"refresh-{secrets.token_hex()}"
        self.access[access] = AccessToken(
            token=access, expires_at=int(time.time()) + state["life_s"], **about
        )
        if state["gives_refresh"]:
            self.refresh[refresh] = RefreshToken(token=refresh, **about)
        given = refresh if state["gives_refresh"] else None
        return OAuthToken(access_token=access, refresh_token=given, expires_in=state["life_s"])


provider = Provider()
server = MCPServer(
    "notes",
    auth_server_provider=provider,
    auth=AuthSettings(
        issuer_url=URL,
        resource_server_url=f"{URL}/mcp",
        validate_token_resource=True,
        required_scopes=["notes"],
        client_registration_options=ClientRegistrationOptions(enabled=True, default_scopes=["notes"]),
        revocation_options=RevocationOptions(enabled=True),
    ),
)


@server.tool()
def whoami() -> str:
    """Says who signed in."""
    return f"You are {get_access_token().subject}."


@server.custom_route("/consent", ["GET"])
async def consent(request):
    key, name = request.query_params["key"], request.query_params.get("name")
    if name is None:
        hidden = f'<input type="hidden" name="key" value="{html.escape(key)}">'
        return HTMLResponse(
            f'<form>{hidden}<input name="name" aria-label="Name"><button>Allow</button></form>'
        )
    client, params = provider.asked.pop(key)
    code = AuthorizationCode(
        code=secrets.token_hex(),
        expires_at=time.time() + 300,
        client_id=client.client_id,
        subject=name,
        **params.model_dump(exclude={"state"}),
    )
    provider.codes[code.code] = code
    answer = {"code": code.code} if name else {"error": "access_denied"}
    return RedirectResponse(
        construct_redirect_uri(str(params.redirect_uri), state=params.state, iss=URL, **answer)
    )


@server.custom_route("/control", ["POST"])
async def control(request):
    asked = await request.json()
    if asked.pop("reset", False):
        state.update(FRESH)
        provider.__init__()
    if client := asked.pop("client", None):
        await provider.register_client(OAuthClientInformationFull(scope="notes", **client))
    for kind in asked.pop("forget", []):
        getattr(provider, kind).clear()
    state.update(asked)
    active = [token.token for token in provider.access.values() if token.expires_at >= int(time.time())]
    return JSONResponse(
        state | {"access": active, "refresh": list(provider.refresh), "clients": len(provider.clients)}
    )


app = server.streamable_http_app()


async def holding_calls(scope, receive, send):
    """A held call has passed Commander's gate, and its token has not been checked yet.

    The CLI's other requests, such as those that follow a reconnection, pass no gate and are not held.
    """
    if not state["holds_calls"] or (scope.get("method"), scope.get("path")) != ("POST", "/mcp"):
        return await app(scope, receive, send)
    body = await Request(scope, receive).body()
    if b"tools/call" in body:
        state["held_calls"] += 1
        while state["holds_calls"]:
            await asyncio.sleep(0.02)
    unread = [{"type": "http.request", "body": body}]

    async def receive_again():
        return unread.pop() if unread else await receive()

    return await app(scope, receive_again, send)


print(f"Listening on {URL}", flush=True)
uvicorn.Server(uvicorn.Config(holding_calls, log_level="info")).run([listener])
