// How the browser tests start the Chromium that is installed.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
  process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
);
const onMac = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? [...onPath, onMac].find(existsSync),
  args: ["--disable-gpu", "--disable-quic"],
};
