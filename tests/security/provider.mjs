// A real OpenID provider, whose sign-in page asks only for a name. Usage: provider.mjs APP SECRET

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import Provider from "oidc-provider";

const [app, client_secret] = process.argv.slice(2);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const provider = new Provider(issuer, {
  clients: [
    { client_id: "surfaced", client_secret, redirect_uris: [`${app}/auth/callback`] },
    {
      client_id: "billing",
      client_secret,
      token_endpoint_auth_method: "client_secret_post",
      grant_types: ["client_credentials"],
      response_types: [],
    },
  ],
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["name", "org", "groups"] },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({
      sub,
      name: `<b>${sub}</b>`,
      email: `${sub}@acme.example`,
      email_verified: sub === "ada",
      org: "acme",
      groups: ["staff"],
    }),
  }),
  extraTokenClaims: () => ({ org: "acme" }),
  features: {
    devInteractions: { enabled: false },
    clientCredentials: { enabled: true },
    resourceIndicators: {
      defaultResource: (_, client) => (client.clientId === "billing" ? "urn:surfaced" : undefined),
      getResourceServerInfo: () => ({ scope: "", accessTokenFormat: "jwt" }),
    },
  },
});

async function signIn(request, response) {
  if (request.method === "GET") {
    response.setHeader("content-type", "text/html");
    return response.end('<form method="post"><input name="name"></form>');
  }
  const accountId = new URLSearchParams(await text(request)).get("name");
  const grant = new provider.Grant({ accountId, clientId: "surfaced" });
  grant.addOIDCScope("openid email profile");
  const consent = { grantId: await grant.save() };
  await provider.interactionFinished(request, response, { login: { accountId }, consent });
}

const protocol = provider.callback();
server.on("request", (request, response) =>
  (request.url.startsWith("/interaction/") ? signIn : protocol)(request, response),
);
console.error(`issuer at ${issuer}`);
