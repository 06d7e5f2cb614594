// If this tab began the connection, it ends it with its cookie. Otherwise a page of the app did,
// which may have a bearer token, so that page is handed the provider's answer.

// prettier-ignore
const otherOrigins = [/* api.cors_origins */];
const CHANNEL = "surfaced-connect";
const id = location.pathname.split("/").at(-1);
const query = new URLSearchParams(location.search);
const [state, code] = [query.get("state"), query.get("code")];
history.replaceState(null, "", location.pathname);

function say(text, label, choose) {
  document.querySelector("p").textContent = text;
  const onclick = () => Promise.resolve().then(choose).catch(fail);
  Object.assign(document.querySelector("button"), { hidden: !label, textContent: label, onclick });
}

function fail({ message, login_url }) {
  if (!login_url) return say(message, "Start again", () => location.reload());
  const back = encodeURIComponent(location.href);
  say("Sign in first.", "Sign in", () => location.assign(`${login_url}?return_to=${back}`));
}

async function call(method, path, payload) {
  const response = await fetch(`../../v1/connections${path}`, {
    method,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(payload),
  });
  const answer = response.status === 204 || (await response.json());
  if (!response.ok) throw Object.assign(new Error(answer.detail), { login_url: answer.login_url });
  return answer;
}

async function offer() {
  const { items } = await call("GET", "");
  const found = items.find(({ account }) => account === decodeURIComponent(id));
  if (!found) return say("There is no such account to connect.");
  if (found.connected) {
    const remove = () => call("DELETE", `/${id}`).then(offer);
    return say(`Your ${found.name} account is connected.`, "Disconnect", remove);
  }
  say(`Let the assistant use your ${found.name} account.`, "Connect", async () => {
    const attempt = await call("POST", `/${id}/attempts`);
    sessionStorage.setItem(CHANNEL, attempt.state);
    location.assign(attempt.url);
  });
}

async function finish() {
  sessionStorage.removeItem(CHANNEL);
  if (!code) throw new Error("Nothing was connected.");
  const { name } = await call("PUT", `/${id}`, { state, code });
  say(`Your ${name} account is connected. You can close this page.`);
}

function handOver() {
  // The channel also reaches the app when the provider has cut this window off from its opener.
  const channel = new BroadcastChannel(CHANNEL);
  channel.addEventListener("message", ({ data }) => data.taken === state && close());
  channel.postMessage({ state, code });
  for (const origin of otherOrigins) opener?.postMessage({ state, code }, origin);
  say("Go back to the app. If it still asks for this account, connect it from there.");
}

if (!state) offer().catch(fail);
else if (state === sessionStorage.getItem(CHANNEL)) finish().catch(fail);
else handOver();
