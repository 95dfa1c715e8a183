// Starts a browser, and opens reports in pages that note every error and every request.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

/** @import { Browser, BrowserContextOptions, Locator, Page } from "playwright-core" */

export const LAPTOP = { width: 1366, height: 800 };
export const PHONE = { width: 390, height: 800 };

export const IS_FIREFOX = process.env.BROWSER === "firefox";

export function launch() {
  if (IS_FIREFOX) {
    const executablePath = installed("FIREFOX", ["firefox-esr", "firefox"]);
    // Without names, it cannot call home.
    const firefoxUserPrefs = { "network.dns.disabled": true, "network.proxy.type": 0 };
    // Playwright 1.66 drives only its own build of Firefox, so the version is held back.
    return firefox.launch({ executablePath, channel: "moz-firefox", firefoxUserPrefs });
  }
  const executablePath = installed("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * @param {string} variable It may name the program.
 * @param {string[]} names
 */
function installed(variable, names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[variable] ?? candidates.find((path) => existsSync(path));
  assert.ok(found, `Install ${names[0]}, or name it in the variable ${variable}.`);
  return found;
}

/**
 * Runs `action` on a report, and fails if the page logged, threw or requested anything meanwhile.
 * @param {Browser} browser
 * @param {string} file
 * @param {(page: Page) => Promise<void>} action
 * @param {BrowserContextOptions} options
 */
export async function withPage(browser, file, action, options = {}) {
  const page = await browser.newPage({
    viewport: LAPTOP,
    offline: true,
    ...options,
  });
  const address = pathToFileURL(file).href;
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`thrown: ${error.stack}`));
  page.on("request", (request) => {
    if (request.url().split("#")[0] !== address) faults.push(`request: ${request.url()}`);
  });
  try {
    await page.goto(address);
    await page.locator("main h1").waitFor();
    await action(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/**
 * Does something that leads to another view, and waits for that view.
 * @param {Page} page
 * @param {() => Promise<unknown>} action
 */
export async function leave(page, action) {
  const old = await page.locator("main > *").elementHandle();
  await action();
  await page.waitForFunction((element) => !element?.isConnected, old);
}

/**
 * @param {Page} page
 * @param {string | RegExp} name The first link of this name is followed.
 */
export function follow(page, name) {
  return leave(page, () => page.getByRole("link", { name }).first().click());
}

/**
 * @param {Page} page
 * @param {string} fragment
 */
export function goTo(page, fragment) {
  return leave(page, () => page.evaluate((hash) => void (location.hash = hash), fragment));
}

/**
 * Asserts what the matching elements say, once the page has had time to say it.
 * @param {Locator} locator
 * @param {(string | RegExp)[]} expected
 */
export async function says(locator, ...expected) {
  const deadline = Date.now() + 20_000;
  for (;;) {
    const texts = (await locator.allInnerTexts()).map((it) => it.replace(/\s+/g, " ").trim());
    const wanted = expected.map((it, at) =>
      it instanceof RegExp && it.test(texts[at] ?? "") ? texts[at] : it,
    );
    const isSame = texts.length === wanted.length && texts.every((it, at) => it === wanted[at]);
    if (isSame || Date.now() > deadline) return assert.deepEqual(texts, wanted);
    await locator.page().waitForTimeout(50);
  }
}

/**
 * Shows every view that links lead to, and each of its tabs with all disclosures open.
 * @param {Page} page
 * @param {(name: string) => Promise<void>} inspect
 * @param {(fragment: string) => string} kindOf Only one view of each kind is shown.
 */
export async function crawl(page, inspect, kindOf = (fragment) => fragment) {
  const fragments = new Map([[kindOf("#/"), "#/"]]);
  for (const fragment of fragments.values()) {
    await goTo(page, fragment);
    const tabs = await page.getByRole("tab").all();
    for (const tab of tabs.length ? tabs : [null]) {
      await tab?.click();
      for (const summary of await page.locator("summary").all()) await summary.click();
      await inspect(`${fragment} ${(await tab?.innerText()) ?? ""}`);
      const links = page.locator("a[href^='#']");
      for (const target of await links.evaluateAll((all) =>
        all.map((it) => it.getAttribute("href") ?? ""),
      )) {
        if (!fragments.has(kindOf(target))) fragments.set(kindOf(target), target);
      }
    }
  }
  return [...fragments.keys()];
}
