// Made-up users and invoices. They are the same at every start, and live only in memory.

export const users = [
  { user: "ada", name: "Ada", token: "example-token-of-ada" },
  { user: "bob", name: "Bob", token: "example-token-of-bob" },
];

const CUSTOMERS = {
  ada: [
    "Nordwerk",
    "Alder & Finch",
    "Copperleaf",
    "Juniper Foods",
    "Tidewater Print",
    "Brightmoor",
  ],
  bob: ["Kestrel Labs", "Oakhaven", "Marlow Cycles", "Pinecrest", "Quillon", "Saltmarsh Tea"],
};
const DAY = 24 * 60 * 60 * 1000;

let seed = 7;
function below(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

function daysAgo(days) {
  return new Date(Date.now() - days * DAY).toISOString().slice(0, 10);
}

/** By id. Ada has the odd numbers, and Bob the even ones. */
export const invoices = new Map();
for (let number = 1; number <= 2000; number += 1) {
  const owner = users[(number + 1) % 2].user;
  const age = Math.floor((2000 - number) / 5.5);
  const isPaid = number <= 10 || below(100) < (age > 30 ? 93 : 35);
  const invoice = {
    id: `INV-${number}`,
    customer: CUSTOMERS[owner][below(6)],
    status: isPaid ? "paid" : age > 30 ? "overdue" : "open",
    amount_cents: 10000 + below(9800) * 50,
    refunded_cents: 0,
    issued_on: daysAgo(age),
    due_on: daysAgo(age - 30),
  };
  invoices.set(invoice.id, { owner, invoice });
}
