import { gzipSync } from "node:zlib";

import { defineConfig, type Plugin } from "vite";

/**
 * Adds `chat.js`, which only names the current build, its twin for `surfaced dev`, and a compressed
 * copy of each script.
 */
const forServing: Plugin = {
  name: "for-serving",
  generateBundle: {
    order: "post",
    handler(_, bundle) {
      const files = new Map<string, string>();
      for (const chunk of Object.values(bundle)) {
        if (chunk.type !== "chunk") continue;
        const source = gzipSync(chunk.code, { level: 9 });
        this.emitFile({ type: "asset", fileName: `${chunk.fileName}.gz`, source });
        if (chunk.isEntry) files.set(chunk.name, chunk.fileName);
      }
      const stub = `export * from "./${files.get("chat")}";\n`;
      this.emitFile({ type: "asset", fileName: "chat.js", source: stub });
      const forDev = `import "./${files.get("reloading")}";\n${stub}`;
      this.emitFile({ type: "asset", fileName: "chat.dev.js", source: forDev });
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
    rolldownOptions: {
      input: ["chat.ts", "reloading.ts"].map((name) => `${import.meta.dirname}/${name}`),
      preserveEntrySignatures: "strict",
    },
  },
});
