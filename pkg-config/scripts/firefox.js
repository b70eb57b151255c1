// The stock Firefox that the page's core tests run in. Playwright drives it through WebDriver BiDi.
import { findOnPath } from "./shell.js";

export const firefoxPath = process.env.FIREFOX ?? ["firefox-esr", "firefox"].map(findOnPath).find(Boolean);
