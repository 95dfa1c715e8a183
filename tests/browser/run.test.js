// The views of a whole run: overview, tables, unknowns, plots, marks and coverage.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { IS_FIREFOX, follow, goTo, leave, says } from "./browser.js";
import { Project, demo, tank, timeout, unfinished } from "./projects.js";
import { pageTest } from "./suite.js";

const DEMO = demo("--commit 9d27f31 --link-base https://example.org/blob/9d27f31").report;
const TIMEOUT = timeout();

pageTest("the overview has the changes first, then the counts", DEMO, async (page) => {
  await says(page.locator("h1"), "1 new bug, 1 fixed, 1 proof lost");
  await says(page.locator(".hero .badge"), "The check fails on new bugs");
  await says(page.locator(".revision"), "9d27f31", "main @ 4be1c0d");
  const sections = ["Causes 1", "New bugs 1", "Proofs lost 1", "Fixed 1"];
  await says(page.locator("main h2"), ...sections, "By property", "Verifiers");
  await says(page.getByRole("row", { name: /^All/ }), /^All 4 2 0 5 was 2 2 1 1 1 1 /);
  await says(page.getByRole("row", { name: /CBMC/ }), /^CBMC 6\.6\.0.* --unwind 6 4 4$/);
});

pageTest("only lines of this commit link to the repository", DEMO, async (page) => {
  const links = page.locator(".cards .position a");
  assert.equal(
    await links.getAttribute("href"),
    "https://example.org/blob/9d27f31/src/buffer.c#L46",
  );
});

pageTest("tasks are searched, filtered and sorted, and the URL keeps that", DEMO, async (page) => {
  const names = page.locator("tbody td:first-child");
  await follow(page, /^Tasks/);
  await page.getByRole("button", { name: "Task", exact: true }).click();
  await says(names, "last", "percent", "push", "release");
  await page.keyboard.press("Enter");
  await says(names, "release", "push", "percent", "last");
  await page.getByLabel("state").selectOption("new");
  await says(names, "push", "last");
  await page.keyboard.press("/");
  await page.keyboard.type("LAST");
  await page.waitForURL(/search=LAST/);
  await page.reload();
  await says(names, "last");
  await says(page.getByRole("status"), "1 of 4 tasks");
  await page.getByLabel("property").selectOption("no-overflow");
  await says(page.locator(".empty"), "No task matches.");
});

pageTest("a tile leads to its findings, and the browser's Back returns", DEMO, async (page) => {
  await follow(page, "1 Fixed");
  await says(page.locator("tbody td:first-child"), "Fixed");
  await leave(page, () => page.goBack());
  await says(page.locator("nav [aria-current=page]"), "Overview");
});

pageTest("a link from another run says so", DEMO, async (page) => {
  for (const fragment of ["#/finding/000000", "#/proof/constructor", "#/coverage", "#%%%"]) {
    await goTo(page, fragment);
    await says(page.locator("h1"), "This is not in the report");
  }
});

pageTest(
  "the plots show both runs, and a point leads to its task",
  TIMEOUT.report,
  async (page) => {
    await follow(page, "Plots");
    const wallTime = page.getByRole("group", { name: "Wall time by quantile" });
    assert.equal(await wallTime.locator(".series").count(), 2);
    await wallTime.hover();
    await says(
      page.locator(".readout").filter({ hasText: "No." }),
      /^No\. \d: [\d.]+ s, was [\d.]+ s$/,
    );
    assert.equal(await page.locator(".point").count(), 4);
    await page.getByLabel("verdict").selectOption("unknown");
    await leave(page, () => page.locator(".point").click());
    await says(page.locator("h1"), "probe");
    await says(
      page.locator("tbody").first().locator("tr"),
      /^This run TIMEOUT .* 31 s/,
      /^Baseline false/,
    );
  },
);

pageTest("a timeout is undecided, and is listed with its log", TIMEOUT.report, async (page) => {
  await says(
    page.locator(".cards > li"),
    /^Undecided Failed assertion in clk_put .* now times out after 31 s/,
  );
  await follow(page, /^Unknowns/);
  await says(page.locator("main h2"), "TIMEOUT 1");
  await page.getByText("End of the log").click();
  await says(page.locator("pre"), /cbmc --unwind 6/);
});

const UNVERIFIED = timeout().merge((snapshot) => {
  const way = { steps: [{ text: "len > 8", is_branch: true, file: "src/kapi.c", line: 20 }] };
  const task = snapshot.tasks.find((/** @type {any} */ it) => it.run.verdict === "unknown");
  task.unverified = { automaton: "left.txt", extent: "part", ways: [way], digest: "0" };
}, 1);

pageTest("an unknown task says what is unverified", UNVERIFIED, async (page) => {
  await follow(page, /^Unknowns/);
  await page.getByText("What is unverified").click();
  await says(page.locator(".ways > li"), "len > 8 src/kapi.c:20");
});

const TWINS = demo().merge(({ tasks }) => void (tasks[3].key.name = "other/push.yml"), 1);

pageTest("tasks of one short name go by their paths", TWINS, async (page) => {
  await goTo(page, "#/tasks?search=push&sort=Task");
  await says(page.locator("tbody td:first-child"), "other/push.yml", "src/tasks/push.yml");
});

const HARNESS = "int __VERIFIER_nondet_int(void) { return 100 % 7; } // é\n";
const REPLAYED = demo().merge((snapshot) => {
  const task = snapshot.tasks.find((/** @type {any} */ it) => it.key.name.includes("percent"));
  const test = { harness: HARNESS, script: "cc harness.c" };
  task.findings[0].replay = { outcome: "confirmed", detail: "The sanitizer stopped it.", test };
}, 1);

pageTest("a confirmed finding comes first, with its harness", REPLAYED, async (page) => {
  await says(
    page.locator(".cards .heading"),
    /buffer_load Confirmed by execution$/,
    /buffer_release$/,
  );
  await follow(page, /buffer_load/);
  const saved = page.waitForEvent("download");
  await page.getByRole("link", { name: "harness.c" }).click();
  const download = await saved;
  assert.equal(download.suggestedFilename(), "harness.c");
  // Playwright cannot tell where Firefox saves a file.
  if (!IS_FIREFOX) assert.equal(readFileSync(await download.path(), "utf8"), HARNESS);
});

const MARKS = `
[mark.sensor]
as = "accepted"
reason = "The sensor is slow"
link = "https://example.org/issues/7"
tasks = ["*percent*"]
expires = 2999-01-31
`;
const MARKED = new Project("demo").write("head/.proofwatch/marks.toml", MARKS).compare().report;

pageTest("a mark is shown, and filtered by", MARKED, async (page) => {
  await follow(page, /^Findings/);
  await page.getByLabel("mark").selectOption("accepted");
  await says(page.locator("tbody tr"), /buffer_load Accepted/);
  await follow(page, /^Marks/);
  await says(page.locator(".cards p").first(), /^Covers 1 finding: .*until 2999-01-31$/);
  await follow(page, "1 finding");
  await follow(page, /buffer_load/);
  await says(page.locator(".callout"), /^Accepted\. The sensor is slow Mark sensor · https:/);
});

pageTest("coverage is a tree, and is shaded on the source", tank().report, async (page) => {
  await follow(page, /^Coverage$/);
  await page.getByRole("button", { name: /^lib/ }).click();
  await says(
    page.locator("button.cells"),
    "src 78.6% −7.1 6 / 7",
    "lib 78.6% 4 / 4",
    "tank.c 78.6% −7.1 2 / 3",
    "clamp 100.0% +33.3 1 / 1",
    "drain 0.0% −100.0 0 / 1",
    "main 80.0% −10.0 1 / 1",
  );
  await says(
    page.locator(".line:has(.note)"),
    /^9 \+ .* newly reached$/,
    /^15 − .* no longer/,
    /^27 −/,
  );
  await says(page.locator("[data-line='29'] .sign"), "✕");
});

const SHIFTED = new Project("report");
SHIFTED.write(
  "head/coverage.info",
  SHIFTED.read("head/coverage.info").replace(
    /(?<=^(DA|FN):)\d+/gm,
    (line) => `${Number(line) + 1}`,
  ),
);

pageTest(
  "lost lines are found after a line was added above them",
  tank(SHIFTED).report,
  async (page) => {
    await goTo(page, "#/coverage");
    await says(page.locator(".line:has(.note)"), /^10 \+/, /^16 −/, /^28 −/);
  },
);

pageTest("unknowns are searched by their logs", TIMEOUT.report, async (page) => {
  await follow(page, /^Unknowns/);
  await page.getByRole("searchbox").fill("--unwind");
  await says(page.locator("main h2"), "TIMEOUT 1");
  await page.getByRole("searchbox").fill("segfault");
  await says(page.locator(".empty"), "There is no such task.");
});

pageTest("a run without a verdict does not look faster or slower", TIMEOUT.report, async (page) => {
  await follow(page, "Plots");
  await says(page.locator("figure .legend").first(), /This run, 3 tasks Baseline, 4 tasks/);
  await says(page.getByRole("row", { name: /^probe/ }), /no verdict$/);
});

const VALIDATED = demo().merge((snapshot) => {
  const task = snapshot.tasks.find((/** @type {any} */ it) => it.key.name.includes("percent"));
  task.findings[0].validation = { outcome: "refuted", reason: "a validator rejects the witness" };
}, 1);

pageTest("a refuted finding is shown as such", VALIDATED, async (page) => {
  await follow(page, /buffer_load/);
  await says(page.locator(".callout").last(), "Witness refuted. A validator rejects the witness.");
});

pageTest(
  "every task without a verdict shows the end of its log",
  unfinished().report,
  async (page) => {
    await follow(page, /^Unknowns/);
    for (const summary of await page.getByText("End of the log").all()) await summary.click();
    for (const line of ["failed to find symbol 'limit'", "iteration 911", "ERROR: Timed out"])
      await says(page.locator("pre").filter({ hasText: line }), /./);
  },
);

const LOST = new Project("frame");
LOST.remove("head/results/proofs/kind").write(
  "head/results/proofs/sum/result.json",
  '[{"program": "CBMC 6.6.0"},',
);
LOST.run("check results --baseline ../baseline.json --html --out ../proofwatch-out", 1, "head");

pageTest(
  "a task that left no result is unknown too, and its scope is the baseline's",
  LOST.report,
  async (page) => {
    await follow(page, "2 No verdict");
    await follow(page, "sum");
    await says(page.locator("main h2").filter({ hasText: "scope" }), "The baseline’s scope");
  },
);

pageTest(
  "plots say when a filter matches no task, and tables fit a small laptop",
  DEMO,
  async (page) => {
    const isCut = (/** @type {Element} */ table) => table.scrollWidth > table.clientWidth;
    assert.equal(await page.locator(".table").first().evaluate(isCut), false);
    await goTo(page, "#/plots?verdict=unknown");
    await says(page.locator(".figures"), "No task matches.");
  },
  { viewport: { width: 1280, height: 800 } },
);
