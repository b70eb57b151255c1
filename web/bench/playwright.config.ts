import { defineConfig } from "@playwright/test";
import tests, { chromium } from "../playwright.config.ts";

export default defineConfig({
  ...tests,
  testDir: ".",
  testMatch: "*.bench.ts",
  outputDir: "../../target/playwright",
  projects: [chromium],
});
