import { defineConfig } from "vite";

export default defineConfig({
  base: "/console/",
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 800 },
});
