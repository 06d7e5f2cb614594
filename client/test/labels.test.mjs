import assert from "node:assert/strict";
import { test } from "node:test";

import { Localization } from "@surfaced/client";

import { en } from "../dist/labels/en.js";

const formsOf = (label) => (typeof label === "string" ? [label] : Object.values(label));
const valuesIn = (text) => (text.match(/\{\w+\}/g) ?? []).filter((name) => name !== "{count}");

for (const language of ["de", "es", "fr", "ja", "ru"]) {
  test(`each label in "${language}" has the values of the English one`, async () => {
    const { [language]: labels } = await import(`../dist/labels/${language}.js`);
    for (const [name, english] of Object.entries(en)) {
      for (const form of formsOf(labels[name])) {
        assert.deepEqual(valuesIn(form).toSorted(), valuesIn(formsOf(english)[0]).toSorted(), name);
      }
    }
  });
}

test("plurals and numbers follow the locale", () => {
  const steps = (locale, count) => new Localization({ locale }).text("stepCount", { count });
  assert.deepEqual(
    [1, 3, 5, 21].map((count) => steps("ru", count)),
    ["1 шаг", "3 шага", "5 шагов", "21 шаг"],
  );
  assert.equal(steps("de-DE", 1200), "1.200 Schritte");
  assert.equal(steps("uk", 21), "21 steps");
});

test("a project's labels replace the built-in ones, in any language and direction", () => {
  const arabic = new Localization({ locale: "ar_EG.UTF-8", labels: { send: "إرسال" } });
  assert.deepEqual([arabic.text("send"), arabic.text("stop")], ["إرسال", "Stop"]);
  assert.equal(arabic.text("stopped"), "\u2066Stopped.\u2069");
  assert.deepEqual([arabic.locale, arabic.direction], ["ar-EG", "rtl"]);
});
