// What must hold in every view: text stays text, it fits a phone, and it is accessible.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { LAPTOP, PHONE, crawl } from "./browser.js";
import { Project, frame, graphml, tank, timeout } from "./projects.js";
import { pageTest } from "./suite.js";

/** @import { Page } from "playwright-core" */

const AXE_SOURCE = createRequire(import.meta.url)("axe-core").source;
const HOSTILE = `</script></title>"'><img src=x onerror=console.log(1)><!--\u202e{{7*7}}`;
/** The fields of a snapshot that hold a verifier's or a user's words. */
const FREE_TEXT = new Set(
  "name variant status version options log_tail message function text calls values hints file witness witnesses inputs branch commit snippet".split(
    " ",
  ),
);
const REPORTS = {
  "CBMC's": timeout().report,
  "a race's and a proof's": tank().report,
  "a change's": frame().report,
};

/** @param {string} fragment */
const pageOf = (fragment) => fragment.split(/[/?]/)[1];

/** @param {Page} page */
async function assertTextStaysText(page) {
  let sightings = 0;
  await crawl(page, async (view) => {
    const text = (await page.locator("main").textContent()) ?? "";
    sightings += Number(text.includes("<img src=x"));
    assert.ok(!text.includes("\u202e"), view);
    assert.equal(await page.locator("img, [onerror], a[href^=javascript]").count(), 0, view);
  });
  assert.ok(sightings >= 8, `the text was seen in only ${sightings} views`);
}

const hostile = new Project("report");
const program = "src/<img src=x onerror=console.log(1)>\"'.c";
const edge = {
  sourcecode: HOSTILE,
  enterFunction: HOSTILE,
  assumption: `x == ${HOSTILE}`,
  note: HOSTILE,
};
const asXml = HOSTILE.replaceAll("<", "&lt;");
hostile
  .write(program, `int main(void) {\n${HOSTILE}\n}\n`)
  .write(
    "head/hostile.graphml",
    graphml(program, [
      { startline: 2, ...edge },
      { startline: 2, warning: HOSTILE },
    ]),
  )
  .write("head/coverage.info", `SF:${program}\nFN:1,${HOSTILE}\nDA:2,1\nend_of_record\n`)
  .write(
    "head/tank.graphml",
    hostile.read("head/tank.graphml").replaceAll(/level &lt;=? limit|Example/g, asXml),
  );

pageTest(
  "hostile witnesses, sources and file names stay text",
  tank(hostile).report,
  assertTextStaysText,
);

const HOSTILE_SNAPSHOT = timeout().merge((snapshot) => {
  for (const task of snapshot.tasks) {
    for (const finding of task.findings ?? [])
      finding.replay = { outcome: "confirmed", detail: HOSTILE };
  }
  snapshot.problems = [{ path: "", message: "" }];
  /** @type {(value: unknown, key: string) => unknown} */
  const spoiled = (value, key) => {
    if (typeof value === "string") return FREE_TEXT.has(key) ? value + HOSTILE : value;
    if (Array.isArray(value)) return value.map((item) => spoiled(item, key));
    if (!value || typeof value !== "object" || key === "description") return value;
    return Object.fromEntries(Object.entries(value).map(([name, it]) => [name, spoiled(it, name)]));
  };
  return spoiled(snapshot, "");
}, 2);

pageTest("hostile words in a snapshot stay text", HOSTILE_SNAPSHOT, assertTextStaysText);

for (const [whose, report] of Object.entries(REPORTS)) {
  for (const [colorScheme, viewport] of /** @type {const} */ ([
    ["light", LAPTOP],
    ["dark", PHONE],
  ])) {
    const check = async (/** @type {Page} */ page) => {
      await page.evaluate(AXE_SOURCE);
      const inspect = async (/** @type {string} */ view) => {
        const width = await page.evaluate(() => document.documentElement.scrollWidth);
        assert.ok(width <= viewport.width, `${view} is ${width} pixels wide`);
        /** @type {import("axe-core").AxeResults} */
        const { violations } = await page.evaluate(
          `axe.run({ runOnly: ["wcag2a", "wcag2aa"], preload: false })`,
        );
        const faults = violations.map(
          ({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`,
        );
        assert.deepEqual(faults, [], `${view}\n${faults.join("\n")}`);
      };
      assert.ok((await crawl(page, inspect, pageOf)).length >= 8);
    };
    const name = `${whose} views fit ${viewport.width} pixels and pass axe, ${colorScheme}`;
    pageTest(name, report, check, { colorScheme, viewport });
  }
}

pageTest(
  "the theme is switched and kept, and the keys are listed",
  REPORTS["CBMC's"],
  async (page) => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.keyboard.press("t");
    await page.reload();
    await page.locator("main h1").waitFor();
    assert.notEqual(await background(), light);
    await page.keyboard.press("?");
    assert.ok(await page.getByRole("dialog", { name: "Keys" }).isVisible());
  },
);
