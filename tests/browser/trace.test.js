// A trace: its tree, stepping, the source and the graph.
import assert from "node:assert/strict";
import { PHONE, follow, goTo, leave, says } from "./browser.js";
import { Project, demo, frame, tank, graphml, longTrace } from "./projects.js";
import { pageTest } from "./suite.js";

/** @import { Page } from "playwright-core" */

const RACE = new Project("report").inspect("head/meter.graphml");
const DEMO = demo().report;

/**
 * @param {Page} page
 * @param {string[]} keys
 */
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

pageTest("the tree folds what has no hint, and names threads", RACE, async (page) => {
  await says(
    page.getByRole("treeitem"),
    "T0 28 int sum = 0; sum = 0",
    "T0 29 i < 6 i = 0",
    "T0 30 sum += sample(i); 2 steps",
    "T0 30 … sum = 0",
    "T0 5 more rounds 25 steps",
    "T0 29 !(i < 6) i = 6",
    /^T0 31 pthread_create.* starts T1$/,
    "T0 32 sum != 0",
    "T0 33 add(sum);",
    "T0 14 pthread_mutex_lock(&lock);",
    "T0 Takes the lock",
    "T0 15 total = total + amount; total = 30",
    "T0 Writes total with the lock held",
    /^T1 19 void \*reset/,
    "T1 21 total = 0; total = 0",
    "T1 Writes total with no lock",
  );
});

pageTest("calls and rounds unfold by mouse and by keyboard", RACE, async (page) => {
  const rows = page.getByRole("treeitem");
  await rows.nth(2).locator(".twist").click();
  await says(rows.nth(3), "T0 8 int raw = channel * 2; raw = 0");
  await rows.nth(2).click();
  await press(page, "Enter", "ArrowDown", "ArrowDown", "Enter", "ArrowDown");
  await says(page.getByRole("treeitem", { selected: true }), "T0 29 i < 6 i = 1");
  await page.getByRole("button", { name: "Unfold all" }).click();
  assert.equal(await rows.count(), 39 + 3 + 1);
});

pageTest("stepping shows the line, the stack and the values of each step", RACE, async (page) => {
  const [values, stack] = [page.locator(".memory :is(h2, .variable)"), page.locator(".frames li")];
  await page.getByRole("button", { name: "First step" }).click();
  await press(page, ...Array(8).fill("ArrowRight"));
  await says(page.locator(".line[aria-current=true]"), "8 • int raw = channel * 2; raw = 2");
  await says(stack, "sample line 8", "main line 30");
  // This is another call than the one in which raw was 0.
  await says(values, "In sample", "raw = 2 new", "In main", "sum = 0 step 6", "i = 1 step 7");
  await press(page, "j", "j");
  await says(values, "In main", "sum = 2 was 0", "i = 1 step 7");
  await says(page.locator(".variables mark"), "sum = 2");
  await page.getByRole("slider").fill("37");
  await says(stack, "add line 15", "main line 33");
  await says(page.getByRole("treeitem", { name: /more rounds/ }), /25 steps$/);
  await press(page, "p");
  await says(page.locator(".step-label"), "Step 36 of 39");
});

pageTest("a source line leads to its steps, and each step has a URL", RACE, async (page) => {
  await page.locator("[data-line='8']").click();
  await page.locator("[data-line='8']").click();
  await page.waitForURL(/step=9$/);
  await page.reload();
  await says(page.getByRole("treeitem", { selected: true }), /raw = 2$/);
  await goTo(page, "#/finding/1?step=-3.5");
  await says(page.locator(".step-label"), "Step 1 of 39");
});

pageTest("the graph grows with the steps, and is folded as the tree is", RACE, async (page) => {
  const grown = page.locator(".vertex:not(.future) .name");
  const names = async () => (await grown.allTextContents()).join(" ");
  await press(page, "Home", "g");
  assert.equal(await names(), "A0 A1");
  await press(page, "j", "j");
  assert.equal(await page.locator(".vertex.current .name").textContent(), "▸ sample()");
  await press(page, "End");
  assert.match(await names(), /▸ sample\(\) A5 ▸ 5 more rounds A31 .*sink.* A39$/);
  await page.locator(".vertex.group", { hasText: "rounds" }).click();
  assert.match(await names(), /A5 A6 A7 ▸ sample\(\) A10/);
});

pageTest("a CBMC trace marks what is inferred, and has its fellows", DEMO, async (page) => {
  await follow(page, /buffer_release/);
  await says(page.getByRole("treeitem", { selected: true }), "46 free(buffer->data); inferred");
  await says(page.locator(".frames li"), "buffer_release buffer.c:46", "main push.c:17");
  await page.getByRole("button", { name: "main", exact: true }).click();
  await says(page.locator(".source-pane .title"), "src/checks/push.c:17");
  await page.getByRole("tab", { name: "Details" }).click();
  await says(page.locator("main dd").last(), /calls, returns, branch outcomes/);
  const length = await page.getByRole("slider").getAttribute("max");
  await leave(page, () => page.getByRole("link", { name: /witness\.3/ }).click());
  assert.notEqual(await page.getByRole("slider").getAttribute("max"), length);
  await says(page.getByRole("combobox", { name: "Trace" }).locator(":checked"), "Trace 3 of 4");
});

pageTest("a fixed bug is shown on its old lines", DEMO, async (page) => {
  await follow(page, /buffer_last/);
  await says(
    page.locator(".callout"),
    /^The task is now proved\. The trace is from an earlier run/,
  );
  await says(page.locator(".line[aria-current=true]"), /^29 ✕ return buffer->data\[index\];/);
});

const outer = { startline: 1, sourcecode: "outer();" };
const inner = [2, 3].map((startline) => ({ startline, sourcecode: `inner${startline}();` }));
const nested = Array(5)
  .fill([outer, ...Array(6).fill(inner).flat()])
  .flat();
const LOOPS = new Project().write("w.graphml", graphml("gone.c", nested)).inspect("w.graphml");

pageTest("nested loops fold without loop heads or sources", LOOPS, async (page) => {
  const repeats = ["4 more rounds 8 steps", "3 more rounds 39 steps", "4 more rounds 8 steps"];
  await says(page.locator(".row.repeat"), ...repeats);
  await says(page.locator(".line .text"), "outer();", "inner2();", "inner3();");
});

pageTest("a trace of 100,000 steps builds only what is in sight", longTrace(), async (page) => {
  const rows = page.getByRole("treeitem");
  await says(page.locator(".row.repeat"), "19,998 more rounds 99,990 steps");
  await page.getByRole("button", { name: "Unfold all" }).click();
  await page.getByRole("tree").evaluate((tree) => tree.scrollTo(0, tree.scrollHeight / 2));
  await says(rows.filter({ hasText: "i = 10000" }), "29 i < 6 i = 10000");
  assert.ok((await rows.count()) < 100);
  await page.getByRole("slider").fill("75002");
  await says(page.locator(".variables mark"), "i = 15000");
  await press(page, "g");
  assert.equal(await page.locator(".vertex.current .name").textContent(), "S75002");
  assert.ok((await page.locator(".vertex").count()) <= 200);
});

pageTest(
  "a search finds lines, files and hints, and Escape gives the keys back",
  RACE,
  async (page) => {
    const [box, tally] = [page.getByRole("searchbox"), page.locator(".matches")];
    for (const [wanted, found] of [
      ["15", "1 found"],
      ["meter.c:21", "1 found"],
      ["no lock", "1 found"],
    ]) {
      await box.fill(wanted);
      await says(tally, found);
    }
    await says(page.locator(".row.match"), /^T1 21 /);
    await press(page, "Enter", "Escape", "k");
    await says(tally, "1 of 1");
    await says(page.locator(".step-label"), "Step 38 of 39");
  },
);

pageTest("a cause opens its trace at the changed line", frame().report, async (page) => {
  await follow(page, "1 new bug");
  await says(page.getByRole("treeitem", { selected: true }), /changed/);
  const step = await page.locator(".step-label").innerText();
  await press(page, "Home", "n");
  await says(page.locator(".step-label"), step);
  assert.equal(await page.locator(".tick.amber").count(), 1);
});

pageTest(
  "a race shows both accesses, and its graph names the threads",
  tank().report,
  async (page) => {
    await says(
      page.locator(".access"),
      /^T0 add, line 15 .* with the lock held$/,
      /^T1 reset, line 21 .* with no lock$/,
    );
    await follow(page, /^Data race/);
    await press(page, "g");
    assert.match(
      (await page.locator("main svg text").allTextContents()).join(" "),
      /T1: total = 0/,
    );
  },
);

pageTest("a click on a frame keeps the keyboard's focus", RACE, async (page) => {
  await page.getByRole("slider").fill("37");
  await page.getByRole("button", { name: "main", exact: true }).click();
  await says(page.locator(":focus"), "main");
});

pageTest(
  "a phone has room for every tab",
  RACE,
  async (page) => {
    assert.ok(await page.locator(".tabs").evaluate((tabs) => tabs.scrollWidth <= tabs.clientWidth));
  },
  { viewport: PHONE },
);
