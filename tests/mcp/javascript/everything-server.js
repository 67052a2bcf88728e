// Runs server-everything's HTTP or SSE transport on a free loopback port, and prints its address.
// With ISSUER, a request needs a token that is active there; with STATIC_TOKEN, that very token.
import { Server } from "node:http";

const { ISSUER, CLIENT_SECRET, STATIC_TOKEN } = process.env;

async function admits(request) {
  const token = request.headers.authorization?.replace("Bearer ", "") ?? "";
  if (!ISSUER) return !STATIC_TOKEN || token === STATIC_TOKEN;
  const answer = await fetch(`${ISSUER}/token/introspection`, {
    method: "POST",
    headers: { authorization: `Basic ${btoa(`commander:${encodeURIComponent(CLIENT_SECRET)}`)}` },
    body: new URLSearchParams({ token }),
  });
  const { active } = await answer.json();
  if (active) console.log(`Admitted ${token}`);
  return active;
}

// The package listens on every interface, and has no option for that.
const listen = Server.prototype.listen;
Server.prototype.listen = function listenOnLoopback() {
  const [serve] = this.listeners("request");
  this.removeAllListeners("request");
  this.on("request", async (request, response) => {
    if (await admits(request)) serve(request, response);
    else response.writeHead(401, { "www-authenticate": 'Bearer error="invalid_token"' }).end();
  });
  return listen.call(this, 0, "127.0.0.1", () => console.log(`Listening on http://127.0.0.1:${this.address().port}`));
};

await import(`@modelcontextprotocol/server-everything/dist/transports/${process.argv[2]}.js`);
