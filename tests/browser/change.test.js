// What a change did, from CBMC's real output: its cause, the account of its bug, and a weaker proof.
import assert from "node:assert/strict";
import { follow, leave, says } from "./browser.js";
import { frame } from "./projects.js";
import { pageTest } from "./suite.js";

const FRAME = frame().report;

pageTest("the overview leads with the changed line", FRAME, async (page) => {
  await says(page.locator("main h2").first(), "Causes 1");
  await says(page.locator(".rows li").first(), /^src\/frame\.c:5 changed to if \(length </);
  await says(page.locator(".cards li"), /frame\[3\] is outside the 3 bytes allocated at kind\.c:9/);
});

pageTest("a tile opens the findings that it counts", FRAME, async (page) => {
  await follow(page, "1 New");
  await says(page.locator("tbody td:first-child"), "New");
});

pageTest("a weaker proof says what it lost and what it leaves out", FRAME, async (page) => {
  await follow(page, /^Proofs/);
  await follow(page, "sum");
  await says(page.locator(".callout").last(), /^Weaker\. It now assumes length <= HEADER_BYTES/);
  await says(page.getByRole("row", { name: /frame_sum/ }), /^Unreached frame_sum, lines 14/);
});

pageTest("a trace is searched, and marks the changed line", FRAME, async (page) => {
  await follow(page, "1 new finding");
  assert.equal(await page.locator(".washed.amber").count(), 1);
  await page.keyboard.press("/");
  await page.keyboard.type("MALLOC");
  await page.keyboard.press("Enter");
  await says(page.locator(".current-step"), /malloc/);
});

pageTest("Back returns to the same place", FRAME, async (page) => {
  await page.setViewportSize({ width: 1280, height: 300 });
  const last = page.locator(".rows a", { hasText: "sum" }).last();
  await last.scrollIntoViewIfNeeded();
  const top = await page.evaluate(() => scrollY);
  await leave(page, () => last.click());
  await leave(page, () => page.goBack());
  assert.ok(top > 0);
  assert.equal(await page.evaluate(() => scrollY), top);
});
