// How the tests and benchmarks start a browser.
import { findOnPath } from "./shell.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** Playwright's launch options. With no `executablePath` it uses its own browser, which `npm test` installs. */
export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? NAMES.map(findOnPath).find(Boolean),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
};
