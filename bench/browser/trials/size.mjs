// What a page downloads for our Lit chat, and for OpenUI's default library, from one bundler.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { build } from "vite";

import { root } from "../../../scripts/programs.mjs";
import { HOME, VERSION, installOpenUi } from "../../openui.mjs";

// The least that draws an answer: no chat around it, and not React, which a page may have already.
const OPENUI = `
  import "@openuidev/react-ui/index.css";
  import { Renderer } from "@openuidev/react-lang";
  import { openuiLibrary } from "@openuidev/react-ui/genui-lib";
  Object.assign(window, { Renderer, openuiLibrary });`;

/** Gzipped kilobytes of scripts and styles: those that load at once, and those that load later. */
async function sizeOf(input, external = []) {
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    root: HOME,
    build: { write: false, assetsInlineLimit: 0, rolldownOptions: { input, external } },
  });
  const files = new Map(output.map((file) => [file.fileName, file]));
  const atOnce = new Set(output.filter(({ isEntry }) => isEntry));
  for (const { imports = [], viteMetadata } of atOnce) {
    const needed = [...imports, ...(viteMetadata?.importedCss ?? [])];
    for (const name of needed) if (files.has(name)) atOnce.add(files.get(name));
  }
  const later = output.filter((file) => !atOnce.has(file) && /\.(js|css)$/.test(file.fileName));
  const kilobytes = (all) =>
    all.reduce((sum, file) => sum + gzipSync(file.code ?? file.source).length, 0) / 1000;
  return { atOnce: kilobytes([...atOnce]), later: kilobytes(later) };
}

export default async function size({ report }) {
  await installOpenUi();
  await writeFile(join(HOME, "main.js"), OPENUI);

  const theirs = await sizeOf(join(HOME, "main.js"), [/^react(-dom)?(\/|$)/]);
  const ours = await sizeOf(join(root, "client/src/lit/index.ts"));
  report(`OpenUI ${VERSION}: its renderer and default library, gzipped`, theirs.atOnce, "kB");
  report("Our Lit chat with the rich catalog", ours.atOnce, "kB");
  report("Loaded with the first chart", ours.later, "kB");
  report(
    "Both, as a share of OpenUI's",
    (100 * (ours.atOnce + ours.later)) / theirs.atOnce,
    "%",
    50,
  );
}
