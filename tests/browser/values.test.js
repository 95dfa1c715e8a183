// What a trace from CBMC says about memory, branches, loops and threads.
import assert from "node:assert/strict";
import { says } from "./browser.js";
import { Project } from "./projects.js";
import { pageTest } from "./suite.js";

/** @param {string} name */
const traceOf = (name) => new Project("memory").inspect(`results/${name}.json.xz`);

pageTest(
  "a structure's fields are inputs, and a character is whole",
  traceOf("json/structure"),
  async (page) => {
    await says(page.locator(".variables li").first(), /^frame = .*length = 700, .*tag\[1\] = ','/);
  },
);

pageTest("a write through a pointer is the caller's", traceOf("json/pointer"), async (page) => {
  await says(page.locator(".variables li").filter({ hasText: /^credit/ }), /^credit = 11 pointer/);
});

pageTest("what memcpy wrote is there at the violation", traceOf("json/copy"), async (page) => {
  await says(
    page.locator(".variables li").filter({ hasText: /^kept\.length/ }),
    /^kept\.length = 77 /,
  );
});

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
    await says(page.getByRole("treeitem", { name: /more rounds/ }), /^7 more rounds/);
    await says(page.getByRole("treeitem", { name: /!\(i < 8\)/ }), /^23 /);
  },
);

pageTest("both threads show their writes", traceOf("race"), async (page) => {
  await says(page.getByRole("treeitem", { name: /count = 1/ }), /^T\d 8 /, /^T\d 8 /);
});
