// The overview's tables: counts for each property, and the verifiers.
/** @import { ComparedRun, State, Task, Totals, Verifier } from "./types.js" */
/** @import { Column } from "./table.js" */
import { report } from "./data.js";
import { html } from "./dom.js";
import { entry, numberText, secondsText } from "./format.js";
import { optionsText, verifierName } from "./labels.js";
import { aside, section } from "./parts.js";
import { table } from "./table.js";

/** @typedef {{ name: string, properties: Set<string> }} CountRow */

export function countsSection() {
  const properties = [report.head, report.baseline].flatMap((side) =>
    Object.keys(side?.totals ?? {}),
  );
  const names = [...new Set(properties)].sort();
  const rows = names.map((name) => ({ name, properties: new Set([name]) }));
  if (rows.length > 1) rows.push({ name: "All", properties: new Set(names) });
  /** @type {Column<CountRow>[]} */
  const columns = [
    { title: "Property", cell: (row) => html("strong", "unbroken", row.name) },
    totalColumn("Tasks", "tasks"),
    totalColumn("Proofs", "proofs"),
    totalColumn("Unknown", "unknowns"),
    totalColumn("Raw traces", "traces"),
    totalColumn("Unique traces", "findings"),
    stateColumn("New traces", "new", (task) => task.findings),
    stateColumn("Absent traces", "absent", (task) => task.findings),
    stateColumn("Newly passing", "new", (task) => [task.proof]),
    stateColumn("Absent proofs", "absent", (task) => [task.proof]),

    totalColumn("Verifier time", "seconds", (time) => (time ? secondsText(time) : "–")),
  ];
  const note = aside(
    "A unique trace is a finding: all raw traces of one bug in one task, or a verdict of false without a witness.",
    report.baseline && " Where the baseline’s count differs, it stands beneath.",
  );
  return section("By property", null, table(columns, rows), note);
}

export function verifiersSection() {
  /** @type {Map<string, { verifier: Verifier, tasks: number[] }>} */
  const used = new Map();
  [report.head, report.baseline].forEach((side, position) => {
    for (const { verifier } of side?.runs.filter((run) => run.verifier.name) ?? []) {
      entry(used, JSON.stringify(verifier), () => ({ verifier, tasks: [0, 0] })).tasks[position]++;
    }
  });
  /** @type {Column<{ verifier: Verifier, tasks: number[] }>[]} */
  const columns = [
    { title: "Verifier", cell: (row) => html("strong", "unbroken", verifierName(row.verifier)) },
    { title: "Options", cell: (row) => optionsText(row.verifier), kind: "wide" },
    { title: "Tasks", cell: (row) => numberText(row.tasks[0]), kind: "number" },
    { title: "In baseline", cell: (row) => numberText(row.tasks[1]), kind: "number" },
  ];
  const shown = columns.slice(0, report.baseline ? undefined : -1);
  return used.size > 0 && section("Verifiers", null, table(shown, [...used.values()]));
}

/**
 * @param {string} title
 * @param {keyof Totals} field
 * @returns {Column<CountRow>}
 */
function totalColumn(title, field, text = numberText) {
  const sum = (/** @type {ComparedRun} */ side, /** @type {CountRow} */ row) =>
    Object.entries(side.totals)
      .filter(([property]) => row.properties.has(property))
      .reduce((total, [, totals]) => total + totals[field], 0);
  const cell = (/** @type {CountRow} */ row) => {
    const now = text(sum(report.head, row));
    const before = report.baseline && text(sum(report.baseline, row));
    const isChanged = before !== null && before !== now;
    return isChanged ? [html("strong", {}, now), html("small", {}, `was ${before}`)] : now;
  };
  return { title, cell, kind: "number" };
}

/**
 * @param {string} title
 * @param {State["is"]} state
 * @param {(task: Task) => ({ state: State } | null)[]} results
 * @returns {Column<CountRow>}
 */
function stateColumn(title, state, results) {
  const cell = (/** @type {CountRow} */ row) => {
    const tasks = report.tasks.filter((task) => row.properties.has(task.property));
    const count = tasks.flatMap(results).filter((result) => result?.state.is === state).length;
    return count ? html("strong", {}, numberText(count)) : html("span", "muted", "0");
  };
  return { title, cell, kind: "number" };
}
