// What a trace from CBMC says about memory, branches, loops and threads.
import assert from "node:assert/strict";
import { says } from "./browser.js";
import { Project } from "./projects.js";
import { pageTest } from "./suite.js";

/** @param {string} name */
const traceOf = (name) => new Project("memory").inspect(`results/${name}.json.xz`);

/** @param {string} name */
const valuesOf = (name) => new Project("values").inspect(`results/${name}.xz`);

/**
 * @param {import("playwright-core").Page} page
 * @param {string} name
 */
const variable = (page, name) =>
  page
    .locator(".variable")
    .filter({ has: page.locator("code") })
    .filter({ hasText: new RegExp(`^${name.replace(/\W/g, "\\$&")} = `) });

for (const [result, name, shown] of [
  ["heap_callee.json", "acct->balance", /^acct->balance = -1 step/],
  ["cleared.xml", "a->limit", /^a->limit = 0 step/],
  ["walk.json", "a->val", /^a->val = 7 step/],
  ["shadow.json", "x", /^x = 1 step/],
  ["chars.xml", "sep", /^sep = ',' step/],
  ["heapin.xml", "a->limit", /^a->limit = 77 input step/],
  ["members.json", "tail", /^tail = &list\.tail step/],
  ["ring.xml", "s.by_kind", /^s\.by_kind = \{10, 10, 10, 9\}/],
]) {
  pageTest(`${result} has ${name} at the violation`, valuesOf(`${result}`), (page) =>
    says(variable(page, `${name}`), shown),
  );
}

pageTest(
  "a large array opens, and the step names the element that it reads",
  valuesOf("bigarr.xml"),
  async (page) => {
    await says(page.locator(".current-step .values"), "pkt[20] = 8");
    await page.getByRole("button", { name: "Members of pkt" }).click();
    await says(variable(page, "pkt[20]"), /^pkt\[20\] = 8 input/);
  },
);

pageTest(
  "the round that reads the input is not folded away",
  valuesOf("ring.xml"),
  async (page) => {
    await says(page.locator(".row.repeat"), /^22 more rounds/, /^16 more rounds/);
    await says(page.getByRole("treeitem", { name: /m\.len = special/ }), /m\.len = 200$/);
  },
);

pageTest(
  "a small laptop has room for eight values",
  valuesOf("ring.xml"),
  async (page) => {
    const height = await page.getByLabel("Values").evaluate((pane) => pane.clientHeight);
    assert.ok(height >= 8 * 20 + 30, `${height}`);
  },
  { viewport: { width: 1280, height: 800 } },
);

pageTest("a bug in an included file has its source", valuesOf("included.json"), (page) =>
  says(page.locator(".line .text").first(), "void included(void) {"),
);

pageTest("a write through a pointer is the caller's", traceOf("json/pointer"), (page) =>
  says(variable(page, "credit"), /^credit = 11 step/),
);

pageTest("what memcpy wrote is there at the violation", traceOf("json/copy"), (page) =>
  says(variable(page, "kept.length"), /^kept\.length = 77 /),
);

pageTest("a block has no name of CBMC's", traceOf("json/block"), async (page) => {
  await page.getByRole("button", { name: "Unfold all" }).click();
  const text = await page.locator("main").innerText();
  assert.match(text, /byte 0 of the 6 bytes allocated at ring\.c:33/);
  assert.doesNotMatch(text, /dynamic_object|builtin/);
});

pageTest(
  "a loop's rounds are counted once, and its test says how it went",
  traceOf("json/array"),
  async (page) => {
    await says(page.getByRole("treeitem", { name: /more rounds/ }), /^6 more rounds/);
    await says(page.getByRole("treeitem", { name: /!\(i < 8\)/ }), /^23 /);
  },
);

pageTest("both threads show their writes", traceOf("race"), async (page) => {
  await says(page.getByRole("treeitem", { name: /count = 1/ }), /^T\d 8 /, /^T\d 8 /);
});
