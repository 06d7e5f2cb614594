// A dialog without <SurfacedChat>: the hook gives its state, and the page decides all the rest.

import { type Action, guardTaps, SurfacedClient } from "@surfaced/client";
import { SurfacedSurface, SurfaceRenderer, useDialog } from "@surfaced/client/react";
import { type ReactNode, StrictMode, useEffect, useState, useTransition } from "react";
import { createRoot } from "react-dom/client";

import { catalog } from "./catalog.js";

const client = new SurfacedClient();
let act: ((action: Action) => void) | undefined;
const renderer = new SurfaceRenderer([catalog], {
  onAction: (action) => act?.(action),
  onError: (error) => console.warn(error),
});

function Chat({ id }: { id: string }): ReactNode {
  const { dialog, turns, active } = useDialog(client, id, renderer);
  const [refusal, setRefusal] = useState<Error>();
  const [sending, startSending] = useTransition();
  const busy = !dialog || sending || active !== undefined;
  useEffect(() => {
    act = (action) => startSending(() => dialog?.act(action).catch(setRefusal));
  }, [dialog]);
  const send = (form: FormData): void =>
    startSending(() => dialog?.send(String(form.get("text"))).catch(setRefusal));
  return (
    <>
      {turns.map(({ runId, text, error }) => (
        <p key={runId}>{error?.message ?? text}</p>
      ))}
      {[...renderer.surfaces.values()].map((surface) => (
        <div key={surface.id} inert={busy}>
          <SurfacedSurface surface={surface} />
        </div>
      ))}
      <p role="alert">{refusal?.message}</p>
      <form action={send}>
        <input name="text" aria-label="Message" required />
        <button disabled={busy}>Send</button>
      </form>
    </>
  );
}

guardTaps();
location.hash ||= (await client.createDialog({ supported_catalog_ids: [catalog.id] })).id;
createRoot(document.querySelector("main")!).render(
  <StrictMode>
    <Chat id={location.hash.slice(1)} />
  </StrictMode>,
);
