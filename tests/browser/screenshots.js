// usage: node tests/browser/screenshots.js
// Takes the pictures in docs/images anew.
import { join } from "node:path";
import { follow, launch, withPage } from "./browser.js";
import { ROOT, frame } from "./projects.js";

/** @import { Page } from "playwright-core" */

const SCREEN = { viewport: { width: 1200, height: 740 }, deviceScaleFactor: 1.5 };

/**
 * @param {Page} page
 * @param {string} name
 */
async function save(page, name) {
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(ROOT, "docs/images", name) });
}

/** @param {Page} page */
async function saveTrace(page) {
  await follow(page, /^Invalid memory access/);
  await page.locator("[data-line='7'][aria-current=true]").waitFor();
  await save(page, "report-trace.png");
}

/** @param {Page} page */
async function saveProof(page) {
  await follow(page, /^sum$/);
  await page.locator(".source").getByRole("button", { name: "frame_sum" }).click();
  await page.locator(".line.changed").first().waitFor();
  await save(page, "report-proof.png");
}

const browser = await launch();
const { report } = frame();
await withPage(browser, report, (page) => save(page, "report-overview.png"), SCREEN);
await withPage(browser, report, saveTrace, { ...SCREEN, colorScheme: "dark" });
await withPage(browser, report, saveProof, SCREEN);
await browser.close();
