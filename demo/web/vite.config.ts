import { defineConfig } from "vite";

export default defineConfig({
  // Fonts inlined as `data:` URLs would break the page's Content-Security-Policy.
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 800 },
});
