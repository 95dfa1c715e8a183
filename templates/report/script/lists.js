// The tables of all findings, all proofs and all tasks.
/** @import { Finding, Mark, State, Task, View } from "./types.js" */
/** @import { Column, Filter } from "./table.js" */
import { findingsById, hasChunk, report, rowsOf } from "./data.js";
import { html } from "./dom.js";
import { numberText, positionText, shortPath } from "./format.js";
import { withCode } from "./highlight.js";
import {
  directionsOf,
  findingBadge,
  findingFlags,
  findingLink,
  markBadge,
  proofBadge,
  proofLink,
  taskLink,
  variantOf,
  verdictBadge,
  verifierName,
  whyText,
} from "./labels.js";
import { METRICS, measureText } from "./metrics.js";
import { badge, pageView } from "./parts.js";
import { isConfirmed, isLive } from "./results.js";

import { browser } from "./table.js";

/** @type {State["is"][]} */
const STATE_ORDER = ["new", "undecided", "absent", "unchanged"];

/** @type {Filter<{ property: string }>} */
const PROPERTY_FILTER = { name: "property", values: (row) => [row.property] };

/** @type {Filter<{ mark: Mark | null }>} */
const MARKED_BY_FILTER = {
  name: "marked-by",
  values: ({ mark }) => (mark ? [mark.name] : []),
  isOnlyForLinks: true,
};

/** @type {Column<{ property: string }>} */
const PROPERTY_COLUMN = {
  title: "Property",
  cell: (row) => row.property,
  key: (row) => row.property,
  kind: "unbroken",
};

/**
 * @param {URLSearchParams} query
 * @returns {View}
 */
export function findingsView(query) {
  const changes = changesByFinding();
  const rank = (/** @type {Finding} */ finding) =>
    stateRank(finding) * 4 + Number(!finding.is_highlighted) * 2 + Number(!isConfirmed(finding));
  /** @type {Column<Finding>[]} */
  const columns = [
    { title: "State", cell: (finding) => findingBadge(finding.state), key: rank },
    {
      title: "Finding",
      cell: (finding) => [
        html("div", "heading", findingLink(finding), findingFlags(finding)),
        html(
          "small",
          "position",
          positionText(finding.file && shortPath(finding.file), finding.line),
        ),
      ],
      key: (finding) => `${finding.fault} ${finding.function}`,
      kind: "wide",
    },
    {
      title: "Task",
      cell: (finding) => taskCell(finding.task),
      key: (finding) => finding.task.short_name,
      kind: "name",
    },
    PROPERTY_COLUMN,
    {
      title: "Traces",
      cell: (finding) => numberText(finding.traces),
      key: (finding) => finding.traces,
      kind: "number",
    },
  ];
  /** @type {Filter<Finding>[]} */
  const filters = [
    {
      name: "state",
      values: (finding) => [
        finding.state.is,
        ...(finding.state.reason === "proved" ? ["fixed"] : []),
      ],
    },
    PROPERTY_FILTER,
    { name: "mark", values: (finding) => markNames([finding.mark]) },
    { name: "change", values: (finding) => changes.get(finding.id) ?? [], isOnlyForLinks: true },
    MARKED_BY_FILTER,
  ];
  const rows = [...findingsById.values()].sort((a, b) => rank(a) - rank(b));
  if (rows.some((finding) => finding.replay)) {
    filters.push({ name: "replay", values: (finding) => [finding.replay ?? "not replayed"] });
  }
  const texts = (/** @type {Finding} */ finding) => {
    const position = positionText(finding.file, finding.line);
    return [
      finding.id,
      finding.fault,
      finding.property,
      finding.function,
      position,
      finding.message,
      finding.task.name,
      ...finding.call_path,
      markWord(finding.mark),
    ];
  };
  return pageView("Findings", browser({ noun: "finding", rows, columns, filters, texts, query }));
}

/**
 * @param {URLSearchParams} query
 * @returns {View}
 */
export function proofsView(query) {
  const lost = new Set(report.proofs_lost);
  const rows = report.tasks.flatMap((task) => (task.proof ? { ...task, proof: task.proof } : []));
  const rank = (/** @type {(typeof rows)[number]} */ task) =>
    lost.has(task.id) ? -3 : task.weaker ? -2 : task.edited ? -1 : stateRank(task.proof);
  rows.sort((a, b) => rank(a) - rank(b));
  /** @type {Column<(typeof rows)[number]>[]} */
  const columns = [
    { title: "State", cell: (task) => proofBadge(task), key: rank },
    {
      title: "Task",
      cell: (task) => taskCell(task, proofLink(task)),
      key: (task) => task.short_name,
      kind: "name",
    },
    PROPERTY_COLUMN,
    {
      title: "Remarks",
      cell: proofRemark,
      kind: "wide",
    },
  ];
  /** @type {Filter<(typeof rows)[number]>[]} */
  const filters = [
    { name: "state", values: (task) => proofStates(task) },
    PROPERTY_FILTER,
    { name: "mark", values: (task) => markNames([task.mark]) },
  ];
  const texts = (/** @type {Task} */ task) => [
    task.name,
    task.variant,
    task.property,
    ...directionsOf(task),
    task.weaker,
    task.edited,
  ];
  return pageView("Proofs", browser({ noun: "proof", rows, columns, filters, texts, query }));
}

/**
 * @param {URLSearchParams} query
 * @returns {View}
 */
export function tasksView(query) {
  const rank = (/** @type {Task} */ task) =>
    resultsOf(task).reduce(
      (least, result) => Math.min(least, stateRank(result)),
      task.weaker ? 0 : task.edited ? 2 : STATE_ORDER.length - 1,
    );
  const live = (/** @type {Task} */ task) => task.findings.filter(isLive).length;
  const verdict = (/** @type {Task["run"]} */ run) => run?.verdict ?? "not run";
  const measured = METRICS.filter(({ field }) =>
    report.tasks.some((task) => task.run?.resources?.[field]),
  );
  /** @type {Column<Task>[]} */
  const columns = [
    {
      title: "Task",
      cell: (task) => taskCell(task),
      key: (task) => task.short_name,
      kind: "name wide",
    },
    {
      title: "Verdict",
      cell: verdictCell,
      key: (task) => `${verdict(task.run)} ${task.run?.status}`,
    },
    PROPERTY_COLUMN,
    { title: "Change", cell: changeCell, key: rank },
    { title: "Findings", cell: (task) => numberText(live(task)), key: live, kind: "number" },
    ...measured.map((metric) => ({
      title: metric.title,
      cell: (/** @type {Task} */ { run, previous }) => [
        measureText(metric, run),
        previous && html("small", {}, `was ${measureText(metric, previous)}`),
      ],
      key: (/** @type {Task} */ task) => task.run?.resources?.[metric.field],
      kind: "number",
    })),
  ];
  /** @type {Filter<Task>[]} */
  const filters = [
    {
      name: "state",
      values: (task) => [...task.findings.map((finding) => finding.state.is), ...proofStates(task)],
    },
    {
      name: "verdict",
      values: (task) => [verdict(task.run), ...(task.wrong_verdict ? ["wrong"] : [])],
    },
    PROPERTY_FILTER,
    { name: "mark", values: (task) => markNames([task, ...task.findings].map(({ mark }) => mark)) },
    MARKED_BY_FILTER,
  ];
  const texts = (/** @type {Task} */ task) => {
    const { name, variant, property, run, mark } = task;
    return [
      name,
      variant,
      property,
      ...directionsOf(task),
      verdict(run),
      run?.status,
      verifierName(run?.verifier),
      markWord(mark),
    ];
  };
  const rows = [...report.tasks].sort((a, b) => rank(a) - rank(b));
  return pageView("Tasks", browser({ noun: "task", rows, columns, filters, texts, query }));
}

/** Which of the overview's tiles counts each finding. */
function changesByFinding() {
  /** @type {("new" | "undecided" | "fixed")[]} */
  const changes = ["new", "undecided", "fixed"];
  const idsOf = (/** @type {(typeof changes)[number]} */ change) =>
    rowsOf(change).flatMap((row) => row.bugs.flatMap((bug) => bug.findings));
  return new Map(changes.flatMap((change) => idsOf(change).map((id) => [id, [change]])));
}

/**
 * The words that the overview's tiles count it under.
 * @param {Task} task
 */
function proofStates(task) {
  if (!task.proof) return [];
  const { is } = task.proof.state;
  const own = is === "new" && !report.proofs_new.includes(task.id) ? [] : [is];
  const directions = directionsOf(task).filter(
    (direction) => direction !== "edited" || !task.weaker,
  );
  return [...own, ...directions, ...(report.proofs_lost.includes(task.id) ? ["lost"] : [])];
}

/** @param {Task} task */
export function proofRemark(task) {
  const { proof } = task;
  if (!proof) return "";
  const { added, removed } = proof;
  const [direction] = directionsOf(task);
  if (direction) return withCode(`It ${task[direction]}.`);
  if (proof.why) return whyText(proof);
  if (added.length || removed.length) {
    return `Invariants changed: ${added.length} added, ${removed.length} removed.`;
  }
  const reach = task.scope.find((row) => row.label === "reaches");
  if (task.scope.some((row) => row.label === "checks"))
    return reach && hasChunk(`coverage/${task.id}`) ? `Reaches ${reach.text}.` : "";
  if (proof.witnesses.length === 0) return "No witness.";
  return proof.invariants.length ? "" : "No invariants.";
}

/** @param {{ state: State }} result */
function stateRank({ state }) {
  return STATE_ORDER.indexOf(state.is);
}

/** @param {Task} task */
function resultsOf(task) {
  return [...task.findings, ...(task.proof ? [task.proof] : [])];
}

/**
 * What to search for to find all that a mark covers.
 * @param {Mark | null} mark
 */
function markWord(mark) {
  return mark && `mark:${mark.name}`;
}

/** @param {(Mark | null)[]} marks */
function markNames(marks) {
  const names = marks.flatMap((mark) => mark?.as ?? []);
  return names.length ? names : ["unmarked"];
}

/** @param {Task} task */
function taskCell(task, name = taskLink(task)) {
  const variant = variantOf(task) && html("small", {}, task.variant);
  return [html("div", "heading", name, markBadge(task.mark)), variant];
}

/** @param {Task} task */
function verdictCell({ run, previous, wrong_verdict: isWrong }) {
  const remarks = [
    previous && previous.verdict !== run?.verdict && `was ${previous.verdict}`,
    isWrong && `expected ${run?.expected?.verdict}`,
  ];
  return [verdictBadge(run), html("small", {}, remarks.filter(Boolean).join(", "))];
}

/** @param {Task} task */
function changeCell(task) {
  const { findings, proof } = task;
  /** @type {[State["is"], string, import("./icons.js").IconName][]} */
  const looks = [
    ["new", "red", "plus"],
    ["undecided", "amber", "question"],
    ["absent", "blue", "minus"],
  ];
  const counts = looks.map(([state, tone, symbol]) => {
    const count = findings.filter((finding) => finding.state.is === state).length;
    return count > 0 && badge(tone, symbol, `${numberText(count)} ${state}`);
  });
  return html(
    "div",
    "heading",
    counts,
    (proof?.state.is !== "unchanged" || directionsOf(task).length > 0) && proofBadge(task),
  );
}
