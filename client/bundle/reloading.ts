// Under `surfaced dev`: shows why the project's files cannot be loaded, and tells the page when
// they have been, with the event `surfaced-reloaded`.

interface Status {
  reloads: number;
  mistake: string | null;
}

const LOOK_EVERY_MS = 1000;

const banner = document.createElement("div");
banner.role = "alert";
banner.style.cssText = `position: fixed; inset: 0 0 auto; z-index: 2147483647; max-height: 40vh;
  overflow: auto; padding: 12px 16px; background: #7f1d1d; color: white; font: 14px/1.5 system-ui`;
const heading = document.createElement("strong");
heading.textContent = "The project has a mistake. Its last good version keeps running.";
const details = document.createElement("div");
details.style.cssText = "font-family: monospace; white-space: pre-wrap; overflow-wrap: anywhere";
const hide = document.createElement("button");
hide.textContent = "Hide";
hide.style.cssText = "all: revert; float: right; margin-left: 12px";
hide.addEventListener("click", () => banner.remove());
banner.append(hide, heading, details);

let reloads: number | undefined;

function show(status: Status): void {
  // One that the developer has hidden stays so, until another takes its place.
  if (details.textContent !== (status.mistake ?? "")) {
    details.textContent = status.mistake;
    if (status.mistake) document.body.append(banner);
    else banner.remove();
  }
  if (status.reloads !== (reloads ?? status.reloads)) dispatchEvent(new Event("surfaced-reloaded"));
  reloads = status.reloads;
}

async function look(): Promise<void> {
  try {
    if (!document.hidden) {
      const response = await fetch(`${new URL(import.meta.url).origin}/console/status`);
      // A program that serves the API itself does not reload.
      if (!response.ok) return;
      show((await response.json()) as Status);
    }
  } catch {
    // The chat says so itself when the server is away.
  }
  setTimeout(look, LOOK_EVERY_MS);
}

void look();
