import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.{ts,tsx}"],
    setupFiles: ["tests/page.ts"],
    environment: "happy-dom",
    unstubGlobals: true,
  },
});
