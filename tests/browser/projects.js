// Makes reports with the real binary, from copies of the fixtures.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
const PROOFWATCH = resolve(process.env.PROOFWATCH ?? join(TARGET, "debug/proofwatch"));
const SCRATCH = mkdtempSync(join(tmpdir(), "proofwatch-browser-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true }));

export class Project {
  folder = mkdtempSync(join(SCRATCH, "project-"));
  report = join(this.folder, "proofwatch-out/report.html");

  /** @param {string} [fixture] A folder under fixtures/ to start from. */
  constructor(fixture) {
    if (fixture) cpSync(join(ROOT, "fixtures", fixture), this.folder, { recursive: true });
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  write(name, text) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
    return this;
  }

  /** @param {string} name */
  remove(name) {
    rmSync(join(this.folder, name), { recursive: true });
    return this;
  }

  /** @param {string} name */
  read(name) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  /**
   * @param {string} words The arguments, separated by spaces.
   * @param {number} status The exit code that is expected.
   */
  run(words, status, folder = ".") {
    const options = { cwd: join(this.folder, folder), env: { PATH: process.env.PATH } };
    const outcome = spawnSync(PROOFWATCH, [...words.split(" "), "--source-root=."], options);
    assert.equal(outcome.status, status, `${outcome.error ?? outcome.stderr}`);
    return this;
  }

  /** @param {string} witness */
  inspect(witness) {
    return this.run(`inspect ${witness} --html --out proofwatch-out/report.html`, 0).report;
  }

  /**
   * Checks `head/results` against `base/results`.
   * @param {string} flags
   */
  compare(flags = "") {
    this.run("check results --out ../before --commit 4be1c0d --branch main", 1, "base");
    const words = `check results --html --baseline ../before/snapshot.json --out ../proofwatch-out ${flags}`;
    return this.run(words.trim(), 1, "head");
  }

  /**
   * Makes the report again from the run's snapshot, after `edit` has changed that.
   * @param {(snapshot: any) => unknown} edit
   * @param {number} status
   */
  merge(edit, status) {
    const snapshot = JSON.parse(this.read("proofwatch-out/snapshot.json"));
    this.write("shard/snapshot.json", JSON.stringify(edit(snapshot) ?? snapshot));
    return this.run("merge shard --html", status).report;
  }
}

/** CBMC under BenchExec, before and after a change that fixes one bug and makes another. */
export function demo(flags = "") {
  return new Project("demo").compare(flags);
}

/** CBMC under BenchExec, where a task with a known bug now times out. */
export function timeout() {
  const project = new Project();
  const pattern = "*19-bug-task-times-out/*";
  const renaming = "s,.*19-bug-task-times-out/,./,";
  const archive = join(ROOT, "fixtures/scenarios/driver.tar.xz");
  execFileSync("tar", ["-xJf", archive, "--transform", renaming, "--wildcards", pattern], {
    cwd: project.folder,
  });
  return project.compare();
}

/** A race, a proof and coverage; see fixtures/report. */
export function tank(project = new Project("report")) {
  return project
    .run("check base --out before", 0)
    .run("check head --baseline before/snapshot.json --html", 1);
}

/**
 * A violation witness with one path.
 * @param {string} program
 * @param {Record<string, string | number>[]} edges The data of each.
 */
export function graphml(program, edges) {
  const escaped = (/** @type {string | number} */ text) =>
    `${text}`.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const data = (/** @type {Record<string, string | number>} */ all) =>
    Object.entries(all)
      .map(([key, text]) => `<data key="${key}">${escaped(text)}</data>`)
      .join("");
  const path = edges.map((edge, at) => {
    const node = `<node id="S${at + 1}">${at + 1 === edges.length ? data({ violation: "true" }) : ""}</node>`;
    return `${node}<edge source="S${at}" target="S${at + 1}">${data(edge)}</edge>`;
  });
  const header = data({ "witness-type": "violation_witness", programfile: program });
  const entry = `<node id="S0">${data({ entry: "true" })}</node>`;
  return `<graphml><graph>${header}${entry}\n${path.join("\n")}</graph></graphml>`;
}

/** The page of a trace of 100,000 steps: 19,999 rounds of the loop in meter.c. */
export function longTrace() {
  /** @type {(round: number) => Record<string, string | number>[]} */
  const round = (round) => [
    {
      startline: 29,
      control: "condition-true",
      enterLoopHead: "true",
      assumption: `i == ${round};`,
    },
    { startline: 30, enterFunction: "sample" },
    { startline: 8, assumption: `raw == ${2 * round};` },
    { startline: 9, returnFrom: "sample" },
    { startline: 30, assumption: `sum == ${round * (round + 1)};` },
  ];
  const edges = [
    { startline: 28 },
    ...Array.from({ length: 19_999 }, (_, at) => round(at)).flat(),
    { startline: 29, control: "condition-false", enterLoopHead: "true" },
    { startline: 33, enterFunction: "add" },
    { startline: 14 },
    { startline: 15, warning: "The end" },
  ];
  return new Project("report")
    .write("long.graphml", graphml("src/lib/meter.c", edges))
    .inspect("long.graphml");
}

/** A change that breaks one proof and empties another. */
export function frame() {
  const command = "check results --baseline ../before/snapshot.json --html --out ../proofwatch-out";
  return new Project("frame")
    .run("check results --out ../before --commit 4be1c0d --branch main", 0, "base")
    .run(`${command} --commit 9d27f31 --branch short-header`, 1, "head");
}

/**
 * The same project before that change, with one more `statement` in a harness.
 * @param {string} statement
 */
export function frameWith(statement) {
  const project = new Project("frame");
  for (const task of ["kind", "sum"])
    project.remove(`base/results/proofs/${task}/proofwatch-run.json`);
  project.run("check results --out ../before", 0, "base");
  project.write(
    "base/proofs/sum.c",
    project.read("base/proofs/sum.c").replace("  frame_sum(", `  ${statement} frame_sum(`),
  );
  return project.run(
    "check results --baseline ../before/snapshot.json --fail-on none --html --out ../proofwatch-out",
    0,
    "base",
  );
}

/** A change with a statement that no proof reaches, and a mutant that none notices. */
export function example() {
  const command = "check results --baseline ../baseline.json --html --out ../proofwatch-out";
  return new Project("example").run(`${command} --fail-on none`, 0, "head");
}

/** Logs of CBMC, Kani and ESBMC that end without a verdict. */
export function unfinished() {
  const message = (/** @type {string} */ text) => ({ messageText: text, messageType: "ERROR" });
  const messages = [
    { program: "CBMC 6.6.0 (cbmc-6.6.0)" },
    message("failed to find symbol 'limit'"),
    message("CONVERSION ERROR"),
  ];
  return new Project()
    .write("results/build/result.json", JSON.stringify(messages))
    .write(
      "results/kani.log",
      "Kani Rust Verifier 0.65.0 (cargo plugin)\nChecking harness slow...\nUnwinding loop slow.0 iteration 911\n",
    )
    .write(
      "results/deep/esbmc.log",
      "ESBMC version 7.9.0 64-bit x86_64 linux\nParsing deep.c\nStarting Bounded Model Checking\nERROR: Timed out\n",
    )
    .run("check results --html --fail-on none", 0);
}
