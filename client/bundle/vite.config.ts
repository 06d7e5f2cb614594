import { gzipSync } from "node:zlib";

import { defineConfig, type Plugin } from "vite";

/** Adds `chat.js`, which only names the current build, and a compressed copy of each script. */
const forServing: Plugin = {
  name: "for-serving",
  generateBundle: {
    order: "post",
    handler(_, bundle) {
      for (const chunk of Object.values(bundle)) {
        if (chunk.type !== "chunk") continue;
        const source = gzipSync(chunk.code, { level: 9 });
        this.emitFile({ type: "asset", fileName: `${chunk.fileName}.gz`, source });
        if (!chunk.isEntry) continue;
        const stub = `export * from "./${chunk.fileName}";\n`;
        this.emitFile({ type: "asset", fileName: "chat.js", source: stub });
      }
    },
  },
};

export default defineConfig({
  base: "./",
  plugins: [forServing],
  build: {
    // The program embeds the console's folder.
    outDir: "../console/dist/chat",
    emptyOutDir: true,
    modulePreload: false,
    chunkSizeWarningLimit: 800,
    rolldownOptions: { input: `${import.meta.dirname}/chat.ts`, preserveEntrySignatures: "strict" },
  },
});
