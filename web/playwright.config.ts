import { defineConfig } from "@playwright/test";
import { launchOptions } from "../pkg-config/scripts/chromium.js";
import { firefoxPath } from "../pkg-config/scripts/firefox.js";
import { FIREFOX_DOWNLOADS } from "./tests/support/downloads.ts";

export const chromium = {
  name: "chromium",
  use: { launchOptions, permissions: ["clipboard-read", "clipboard-write"] },
};

// package.json holds Playwright at 1.64: later ones send a BiDi command that Firefox ESR 153 lacks.
const firefox = {
  name: "firefox",
  grep: /@core/,
  // Its tests share one folder of downloads.
  workers: 1,
  use: {
    browserName: "firefox" as const,
    channel: "moz-firefox",
    launchOptions: {
      executablePath: firefoxPath,
      downloadsPath: FIREFOX_DOWNLOADS,
      firefoxUserPrefs: { "dom.events.testing.asyncClipboard": true },
    },
  },
};

export default defineConfig({
  testDir: "tests",
  outputDir: "../target/playwright",
  reporter: "list",
  workers: 2,
  forbidOnly: true,
  // No test measures time. These limits only end a test that would never finish, even on a very busy machine.
  timeout: 300_000,
  expect: { timeout: 60_000 },
  build: { external: ["**/dist/**"] },
  use: { viewport: { width: 1440, height: 900 } },
  projects: [chromium, firefox],
});
