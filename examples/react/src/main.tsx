import { basicCatalog, richCatalog, SurfacedChat } from "@surfaced/client/react";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

import { catalog } from "./catalog.js";

createRoot(document.querySelector("main")!).render(
  <StrictMode>
    <SurfacedChat
      catalogs={[catalog, richCatalog, basicCatalog]}
      attachments
      dialogList
      urlFragment
    >
      <h1>How can I help?</h1>
      <p>
        This is the whole chat. The same dialogs also fit{" "}
        <a href="own-layout.html">a layout of your own</a>.
      </p>
    </SurfacedChat>
  </StrictMode>,
);
