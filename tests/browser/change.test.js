// What a change did, from CBMC's real output: its cause, the account of its bug, and a weaker proof.
import assert from "node:assert/strict";
import { follow, leave, says } from "./browser.js";
import { example, frame, frameWith } from "./projects.js";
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

pageTest("a proof's page is its source, with what the change took from it", FRAME, async (page) => {
  await follow(page, /^Proofs/);
  await follow(page, "sum");
  await says(page.locator(".notes p").first(), /^It now assumes length <= HEADER_BYTES/);
  await says(
    page.locator(".line[aria-current=true]"),
    /__CPROVER_assume\(length <= HEADER_BYTES.* weaker$/,
  );
  assert.doesNotMatch(await page.locator("main header").innerText(), /explored/);
  await page.locator(".source").getByRole("button", { name: "frame_sum" }).click();
  await says(page.locator(".source-pane .title"), /^src\/frame\.c/);
  await says(page.locator("[data-line='14']"), /no longer reached$/);
  await page.getByRole("tab", { name: /Functions/ }).click();
  await says(page.locator(".functions li").filter({ hasText: "frame_sum" }), /\d of \d reached$/);
  await page.getByRole("tab", { name: /Premises/ }).click();
  await says(page.locator(".notes strong").first(), "Assumes");
});

pageTest("a task that fails has its failure on its source", FRAME, async (page) => {
  await follow(page, /^kind$/);
  await follow(page, "Open the proof");
  await page.locator(".source").getByRole("button", { name: "frame_kind" }).click();
  await leave(page, () => page.locator(".note a").click());
  await says(page.locator("h1"), "Invalid memory access in frame_kind");
});

pageTest(
  "CBMC's coverage is there for all proofs and for one, and keeps its file",
  FRAME,
  async (page) => {
    await follow(page, "Coverage");
    await says(page.locator("[data-line='14']"), /no longer reached$/);
    await leave(page, () => page.getByLabel("Proof").selectOption({ label: "sum" }));
    await page.getByLabel("File").selectOption("proofs/sum.c");
    await page.waitForURL(/file=proofs/);
    await page.reload();
    await says(page.locator(".source-pane .title"), /^proofs\/sum\.c/);
  },
);

for (const [state, title, statement] of [
  ["weaker", "Weaker", "__CPROVER_assume(length < 7);"],
  ["edited", "Edited", "length = length ^ 0;"],
]) {
  pageTest(
    `a proof that is ${state} has a tile, a filter and a word`,
    frameWith(statement).report,
    async (page) => {
      await follow(page, `1 ${title}`);
      await says(page.locator("tbody td:first-child"), title);
      await follow(page, /^Tasks/);
      await page.getByRole("searchbox").fill(state);
      await says(page.locator("tbody tr"), new RegExp(`^sum .* ${title} `));
    },
  );
}

pageTest("a link that is followed at once leaves the whole search behind", FRAME, async (page) => {
  await follow(page, /^Tasks/);
  await page.getByRole("searchbox").pressSequentially("kind");
  await follow(page, /^kind$/);
  await page.evaluate(() => history.back());
  await page.waitForURL(/search=kind$/);
});

pageTest("a trace is searched, and marks the changed line", FRAME, async (page) => {
  await follow(page, "1 new bug");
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

pageTest(
  "an unreached statement and a missed mutant are on their source",
  example().report,
  async (page) => {
    await leave(page, () =>
      page.locator(".rows li", { hasText: "Proofs reach" }).getByRole("link").click(),
    );
    await says(page.locator(".line[aria-current=true]"), /no proof reaches it$/);
    await page.locator(".notes li", { hasText: "still pass" }).getByRole("button").click();
    await says(page.locator(".line[aria-current=true]"), /goes unnoticed$/);
  },
);
