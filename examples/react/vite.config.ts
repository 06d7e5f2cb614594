import { defineConfig } from "vite";

export default defineConfig({
  build: {
    chunkSizeWarningLimit: 800,
    rolldownOptions: { input: ["index.html", "own-layout.html"] },
  },
});
