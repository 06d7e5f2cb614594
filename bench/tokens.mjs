// Tokens as OpenAI's current models count them, from the program in tokens/.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "../scripts/programs.mjs";

/** For each text, the list of its tokens. */
export function tokensOf(texts) {
  const manifest = ["--manifest-path", join(root, "bench/tokens/Cargo.toml")];
  const args = [
    "run",
    "--quiet",
    "--locked",
    ...manifest,
    "--target-dir",
    join(root, "target/tokens"),
  ];
  const options = { input: JSON.stringify(texts), encoding: "utf8", maxBuffer: 1 << 28 };
  return JSON.parse(execFileSync("cargo", args, options));
}

export const countTokens = (texts) => tokensOf(texts).flat().length;
