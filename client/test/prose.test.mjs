import assert from "node:assert/strict";
import { test } from "node:test";

import { Localization } from "@surfaced/client";
import { markdownToHtml, proseToHtml } from "@surfaced/client/prose";

const localization = new Localization({ locale: "en" });
const prose = (text, links) => proseToHtml(text, { links, localization });
const targets = (html) => [...html.matchAll(/<a href="(.*?)"/g)].map((found) => found[1]);
const words = (html) => html.replaceAll(/<.*?>/g, "").trim();

test("prose links exactly the listed URLs, and shows any other as text", () => {
  const html = prose(
    "[a](https://ok.example/köln) https://ok.example/b [c](https://ok.example/b?secret)",
    ["https://ok.example/k%C3%B6ln", "https://ok.example/b"],
  );
  assert.deepEqual(targets(html), ["https://ok.example/k%C3%B6ln", "https://ok.example/b"]);
  assert.equal(words(html), "a (ok.example) https://ok.example/b c (https://ok.example/b?secret)");
});

test("a draft links nothing", () => {
  assert.equal(prose("See [help](/help)."), "<p>See help.</p>\n");
});

test("a link shows the host that it really leads to", () => {
  for (const [text, url, shown] of [
    ["[https://bank.example](URL)", "https://other.example/", "(other.example)"],
    ["<URL>", "https://bank.example@other.example/", "(other.example)"],
    ["[bank](URL)", "https://bаnk.example/", "(xn--bnk-6cd.example)"],
    ["[us](URL)", "mailto:a@b.example", "(a@b.example)"],
    ["[help](URL)", "/help", "help"],
  ]) {
    const found = words(prose(text.replace("URL", url), [url]));
    assert.ok(found.endsWith(shown), found);
  }
});

test("nothing loads or runs, even if it is listed", () => {
  const hostile = [
    "![a](/a.png) [![b](/a.png)](/nowhere)",
    "<img src=/a.png onerror=alert(1)>",
    "<script>\nalert(1)\n</script>",
    "[a](javascript:alert(1)) [b](data:image/png;base64,AA) [c](ftp://a.example/)",
    '[a](/x"onclick="alert(1))',
    '```"><img src=/a.png>\n<img src=/a.png>\n```',
  ];
  const links = ["/a.png", "javascript:alert(1)", "data:image/png;base64,AA", "ftp://a.example/"];
  for (const text of hostile) {
    for (const html of [prose(text, links), markdownToHtml(text)]) {
      assert.doesNotMatch(html, /<(img|script)|"onclick|href="(javascript|data|ftp)/, text);
    }
  }
});

test("a component's text links only what the server's parser takes for a link", () => {
  assert.deepEqual(targets(markdownToHtml("[a](https://ok.example/)")), ["https://ok.example/"]);
  for (const unchecked of [
    "https://other.example/ and www.other.example",
    "    [indented code](https://other.example/)",
    "<b title='`'>`[in code](https://other.example/)`",
  ]) {
    assert.deepEqual(targets(markdownToHtml(unchecked)), [], unchecked);
  }
});
