// The peer whose notation and components ours are compared with, installed outside the project.

import { execFileSync } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";

export const VERSION = "0.18.7";
const CACHE = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
export const HOME = join(CACHE, "surfaced-bench", `openui-${VERSION}`);

export async function installOpenUi() {
  await mkdir(HOME, { recursive: true });
  await writeFile(join(HOME, "package.json"), "{}");
  const flags = ["--ignore-scripts", "--no-audit", "--prefer-offline", "--loglevel=error"];
  execFileSync("npm", ["install", ...flags, `@openuidev/react-ui@${VERSION}`], { cwd: HOME });
}

/** The system prompt of its default library. */
export async function openUiPrompt() {
  await installOpenUi();
  const program = `import * as ui from "@openuidev/react-ui/genui-lib";
    process.stdout.write(ui.openuiLibrary.prompt(ui.openuiPromptOptions));`;
  const options = { cwd: HOME, encoding: "utf8" };
  return execFileSync(process.execPath, ["--input-type=module", "--eval", program], options);
}
