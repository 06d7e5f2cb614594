// A real OpenID provider, whose sign-in page asks only for a name. Usage: provider.mjs APP SECRET

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import Provider, { errors } from "oidc-provider";

const [app, client_secret] = process.argv.slice(2);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token";

const ACCOUNTS = ["tools.who", "mcp_servers.notes", "rest_apis.crm"].map((id) => `connect/${id}`);

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "surfaced",
      client_secret,
      redirect_uris: ["callback", ...ACCOUNTS].map((path) => `${app}/auth/${path}`),
      grant_types: ["authorization_code", "refresh_token", EXCHANGE],
    },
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
  issueRefreshToken: () => true,
  rotateRefreshToken: true,
  features: {
    introspection: { enabled: true, allowedPolicy: () => true },
    revocation: { enabled: true },
    devInteractions: { enabled: false },
    clientCredentials: { enabled: true },
    resourceIndicators: {
      defaultResource: (_, client) => (client.clientId === "billing" ? "urn:surfaced" : undefined),
      getResourceServerInfo: (_, resource) => ({
        scope: "",
        accessTokenFormat: resource === "urn:surfaced" ? "jwt" : "opaque",
      }),
    },
  },
});

async function exchange(context) {
  const { client, params } = context.oidc;
  const subject = await provider.AccessToken.find(params.subject_token);
  if (!subject || params.subject_token_type !== ACCESS_TOKEN) {
    throw new errors.InvalidRequest("The subject token is not good.");
  }
  const { accountId, grantId } = subject;
  if (accountId === "guest") throw new errors.InvalidRequest("A policy forbids it.");
  const token = new provider.AccessToken({ accountId, grantId, client, aud: params.audience });
  context.body = {
    access_token: await token.save(),
    issued_token_type: ACCESS_TOKEN,
    token_type: "Bearer",
    expires_in: token.expiration,
  };
}
provider.registerGrantType(EXCHANGE, exchange, ["subject_token", "subject_token_type", "audience"]);

const issued = [];
const grants = {};
provider.on("access_token.saved", (token) => issued.push(token));
provider.on("refresh_token.saved", (token) => issued.push(token));

// Tests count the grants and revoke tokens. Those of the user `brief` are said to expire at once.
provider.use(async (context, next) => {
  if (context.path === "/grants") {
    context.body = grants;
  } else if (context.path.startsWith("/revoke/")) {
    const revoked = issued.filter(({ kind }) => context.path.includes(kind));
    await Promise.all(revoked.map((token) => token.destroy()));
    context.body = {};
  } else {
    await next();
    if (context.oidc?.route !== "token") return;
    const kind = context.oidc.params.grant_type.split(":").at(-1);
    grants[kind] = (grants[kind] ?? 0) + 1;
    if (context.oidc.account?.accountId === "brief") context.body.expires_in = 0;
  }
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
