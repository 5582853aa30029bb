import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import type { Plugin } from "vite";
import { defineConfig } from "vitest/config";

const policy = [
  "default-src 'none'",
  "script-src 'self'",
  // Radix and the terminal add style elements at run time.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self'",
  "font-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

// Vite's own dev server needs inline scripts, so the policy goes into builds alone.
const contentSecurityPolicy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [{ tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: policy } }],
};

export default defineConfig({
  plugins: [react(), tailwindcss(), contentSecurityPolicy],
  logLevel: "warn",
  resolve: { tsconfigPaths: true },
  build: { assetsInlineLimit: 0, reportCompressedSize: false, chunkSizeWarningLimit: 600 },
  test: { environment: "happy-dom", include: ["src/**/*.test.{ts,tsx}"], globals: true },
});
