import tailwind from "@tailwindcss/vite";
import { defineConfig } from "vite";

const gateway = process.env.INTERLOCK_URL ?? "http://127.0.0.1:8700";

export default defineConfig({
  plugins: [tailwind()],
  resolve: { tsconfigPaths: true },
  // The gateway puts a fresh nonce in place of this word.
  html: { cspNonce: "CSP_NONCE" },
  build: {
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
    // "use client" means nothing to a page that only a browser draws.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  server: { proxy: { "/graphql": gateway, "/auth": gateway, "/v1": gateway } },
});
