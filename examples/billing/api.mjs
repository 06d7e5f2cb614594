// An ordinary billing API, which openapi.yaml describes. Run it with: node api.mjs [PORT]

import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { invoices, users } from "./data.mjs";

const STATUSES = ["open", "overdue", "paid", "refunded"];
const SORTABLE = ["issued_on", "due_on", "amount_cents", "customer", "status"];

/** By id, each with its owner and the idempotency key that made it. */
const refunds = new Map();

class Problem extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Another user's record does not exist. */
function own(records, id, { user }) {
  const record = records.get(id);
  if (record?.owner !== user) throw new Problem(404, `There is no ${id}.`);
  return record;
}

function invoicesOf({ user }) {
  return [...invoices.values()].filter(({ owner }) => owner === user).map(({ invoice }) => invoice);
}

function wholeNumber(name, value, most) {
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw new Problem(422, `${name} must be a whole number from 1 to ${most}.`);
}

function oneOf(name, value, choices) {
  if (choices.includes(value)) return value;
  throw new Problem(422, `${name} must be one of: ${choices.join(", ")}.`);
}

function listInvoices({ caller, query }) {
  const statuses = query.getAll("status").map((status) => oneOf("status", status, STATUSES));
  const customer = query.get("customer")?.toLowerCase() ?? "";
  const sort = oneOf("sort", query.get("sort") ?? "issued_on", SORTABLE);
  const sign = oneOf("order", query.get("order") ?? "desc", ["asc", "desc"]) === "asc" ? 1 : -1;
  const page = wholeNumber("page", Number(query.get("page") ?? 1), 10000);
  const size = wholeNumber("per_page", Number(query.get("per_page") ?? 25), 1000);
  const found = invoicesOf(caller)
    .filter((invoice) => statuses.length === 0 || statuses.includes(invoice.status))
    .filter((invoice) => invoice.customer.toLowerCase().includes(customer))
    .toSorted((a, b) => sign * ((a[sort] > b[sort]) - (a[sort] < b[sort])));
  return { items: found.slice((page - 1) * size, page * size), total: found.length, page };
}

function getTotals({ caller }) {
  const all = invoicesOf(caller);
  const totalsBy = (name, keyOf) =>
    Array.from(new Set(all.map(keyOf)), (key) => {
      const group = all.filter((invoice) => keyOf(invoice) === key);
      const sum = group.reduce((total, invoice) => total + invoice.amount_cents, 0);
      return { [name]: key, invoices: group.length, amount_cents: sum };
    });
  return {
    by_status: totalsBy("status", (invoice) => invoice.status),
    by_month: totalsBy("month", (invoice) => invoice.issued_on.slice(0, 7)),
  };
}

async function refundInvoice({ caller, id, request }) {
  const body = await json(request).catch(() => undefined);
  const { invoice } = own(invoices, id, caller);
  const key = request.headers["idempotency-key"];
  const earlier = [...refunds.values()].find((it) => it.owner === caller.user && it.key === key);
  if (key && earlier) return earlier.refund;

  if (invoice.status !== "paid") throw new Problem(409, `${id} is ${invoice.status}, not paid.`);
  const left = invoice.amount_cents - invoice.refunded_cents;
  const refund = {
    id: `REF-${refunds.size + 1}`,
    invoice_id: id,
    amount_cents: wholeNumber("amount_cents", body?.amount_cents, left),
    reason: String(body.reason ?? ""),
  };
  refunds.set(refund.id, { owner: caller.user, key, refund });
  invoice.refunded_cents += refund.amount_cents;
  if (refund.amount_cents === left) invoice.status = "refunded";
  return refund;
}

function deleteInvoice({ caller, id }) {
  own(invoices, id, caller);
  invoices.delete(id);
}

const ROUTES = [
  [/^GET \/me$/, 200, ({ caller: { user, name } }) => ({ user, name })],
  [/^GET \/totals$/, 200, getTotals],
  [/^GET \/invoices$/, 200, listInvoices],
  [/^GET \/invoices\/([^/]+)$/, 200, ({ caller, id }) => own(invoices, id, caller).invoice],
  [/^DELETE \/invoices\/([^/]+)$/, 204, deleteInvoice],
  [/^POST \/invoices\/([^/]+)\/refunds$/, 201, refundInvoice],
  [/^GET \/refunds\/([^/]+)$/, 200, ({ caller, id }) => own(refunds, id, caller).refund],
];

function callerOf({ headers }) {
  const cookie = /(?:^|; )billing_session=([^;]*)/.exec(headers.cookie ?? "")?.[1];
  const sent = headers.authorization?.replace(/^Bearer /, "") ?? cookie;
  return users.find(({ token }) => token === sent);
}

/** Stands in for a sign-in page, and asks for no password. */
function signIn({ token }, response) {
  const cookie = `billing_session=${token}; Path=/; HttpOnly; SameSite=Lax`;
  response.writeHead(303, { "set-cookie": cookie, location: "http://localhost:3100/" }).end();
}

async function answer(request) {
  const caller = callerOf(request);
  if (!caller) throw new Problem(401, "Sign in, or send a user's token as Authorization: Bearer.");
  const { pathname, searchParams: query } = new URL(request.url, "http://localhost");
  for (const [pattern, status, handle] of ROUTES) {
    const match = pattern.exec(`${request.method} ${pathname}`);
    if (match) return [status, await handle({ caller, id: match[1], query, request })];
  }
  throw new Problem(404, "There is no such route.");
}

const server = createServer(async (request, response) => {
  const signingIn = users.find(({ user }) => request.url === `/login/${user}`);
  if (signingIn) return signIn(signingIn, response);
  const [status, body] = await answer(request).catch((error) => [
    error.status ?? 500,
    { error: error.message },
  ]);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});
server.listen(Number(process.argv[2] ?? 9000), "127.0.0.1", () => {
  console.error(`The billing API is listening on http://127.0.0.1:${server.address().port}`);
});
