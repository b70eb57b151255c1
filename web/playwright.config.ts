import { defineConfig } from "@playwright/test";
import { launchOptions } from "../pkg-config/scripts/chromium.js";

export default defineConfig({
  testDir: "tests",
  outputDir: "../target/playwright",
  reporter: "list",
  workers: 1,
  forbidOnly: true,
  // No test measures time. These limits only end a test that would never finish, even on a very busy machine.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  build: { external: ["**/dist/**"] },
  use: { launchOptions, viewport: { width: 1440, height: 900 }, permissions: ["clipboard-read", "clipboard-write"] },
});
