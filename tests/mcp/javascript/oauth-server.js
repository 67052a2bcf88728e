// A real OAuth 2 server on loopback. It prints its address. Tokens for the scope `brief` last twelve seconds.
import { createServer } from "node:http";
import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1", () => {
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const always = { enabled: true, allowedPolicy: () => true };
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: "commander",
        client_secret: process.env.CLIENT_SECRET,
        grant_types: ["client_credentials"],
        redirect_uris: [],
        response_types: [],
      },
    ],
    scopes: ["tools", "files", "brief"],
    ttl: { ClientCredentials: (context, token) => (token.scope === "brief" ? 12 : 600) },
    features: {
      clientCredentials: { enabled: true },
      devInteractions: { enabled: false },
      introspection: always,
      revocation: always,
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (context, audience) => ({ audience, scope: "tools files" }),
      },
    },
  });
  server.on("request", provider.callback());
  console.log(`Listening on ${issuer}`);
});
