// The first page: whether to worry, and where to look.
/** @import { Bug, Section, SectionRow, ComparedRun, View } from "./types.js" */
/** @import { Content } from "./dom.js" */
import { countsSection, verifiersSection } from "./counts.js";
import { findingsById, lookUp, report, rowsOf, tasksById } from "./data.js";
import { html } from "./dom.js";
import { capitalized, countText, fileName, numberText, positionText } from "./format.js";
import { withCode } from "./highlight.js";
import { proofLink, taskLink, taskName, verdictBadge } from "./labels.js";
import { markCard } from "./marks.js";
import { aside, badge, callout, disclosure, link, list, section } from "./parts.js";
import { editText, findingCard, findingLine, isConfirmed, taskLine } from "./results.js";
import { href } from "./route.js";
import { hasNoVerdict, unknownRow, unknownsByReason } from "./unknowns.js";

const FIRST_CARDS = 8;
const TONE_COLOURS = { bad: "red", doubtful: "amber", good: "green", neutral: "blue" };
/** The sections whose tasks lead to their proofs. */
const OF_PROOFS = new Set([
  "weaker",
  "edited",
  "stronger",
  "proofs_lost",
  "proofs_new",
  "proofs_bounded",
]);
const GATE_WORDS = new Map([
  ["new", "new bugs"],
  ["undecided", "lost verdicts"],
  ["weakened", "weaker proofs"],
  ["edited", "edited proofs"],
  ["unreached", "unreached statements"],
  ["no-verdict", "tasks without a verdict"],
  ["proof-lost", "lost proofs"],
  ["wrong-verdict", "wrong verdicts"],
  ["finding", "unmarked findings"],
  ["returned", "fixed bugs that are back"],
]);

/** @returns {View} */
export function overview() {
  const element = html(
    "div",
    "page",
    hero(),
    tiles(),
    problemsSection(),
    causesSection(),
    report.sections.map(changesSection),
    countsSection(),
    unknownsSection(),
    verifiersSection(),
    warningsSection(),
  );
  return { title: "Overview", element };
}

function hero() {
  const { head, baseline, failures, problems } = report;
  let gate = badge("green", "check", "The check passes");
  const causes = failures.map((failure) => GATE_WORDS.get(failure) ?? failure).join(", ");
  if (causes) gate = badge("red", "cross", `The check fails on ${causes}`);
  if (problems.length) gate = badge("red", "alert", "The check is incomplete");
  const against = baseline
    ? Boolean(head.commit ?? baseline.commit) && [
        revision(head, "This run"),
        " against ",
        revision(baseline, "the baseline"),
        ".",
      ]
    : "There is no baseline, so every result is new.";
  return html(
    "header",
    "hero",
    gate,
    html("h1", {}, capitalized(report.headline || "no change")),
    aside(against, " ", report.background),
    report.baseline_note && aside(report.baseline_note),
    report.gate_notes.map((note) => callout("red", "alert", withCode(note))),
  );
}

/**
 * @param {ComparedRun} side
 * @param {string} unnamed
 */
function revision({ branch, commit }, unnamed) {
  const name = [branch, commit?.slice(0, 7)].filter(Boolean).join(" @ ");
  return name ? html("code", "revision", name) : unnamed;
}

function tiles() {
  const { sections, tasks } = report;
  const known = [...findingsById.values()].filter((finding) => finding.state.is === "unchanged");
  const proved = tasks.filter((task) => task.run?.verdict === "true");
  /** @type {(name: string, kind: string, target: string) => [string, number, string, string]} */
  const ofSection = (name, kind, target) => {
    const found = sections.find((candidate) => candidate.kind === kind);
    return [name, found?.count ?? 0, TONE_COLOURS[found?.tone ?? "neutral"], target];
  };
  /** @type {[string, number, string, string][]} */
  const all = [
    ofSection("New", "new", href("findings", { change: "new" })),
    ofSection("Undecided", "undecided", href("findings", { change: "undecided" })),
    ofSection("Fixed", "fixed", href("findings", { change: "fixed" })),
    ofSection("Proofs lost", "proofs_lost", href("proofs", { state: "lost" })),
    ofSection("Weaker", "weaker", href("proofs", { state: "weaker" })),
    ofSection("Edited", "edited", href("proofs", { state: "edited" })),
    ["Known", known.length, "", href("findings", { state: "unchanged" })],
    ["Tasks passed", proved.length, "", href("tasks", { verdict: "true" })],
    ["No verdict", tasks.filter(hasNoVerdict).length, "", href("unknowns")],
  ];
  const tile = (/** @type {(typeof all)[number]} */ [name, count, tone, target]) => {
    const attributes = { class: `tile ${count ? tone : "zero"}`, href: count > 0 && target };
    return html(count ? "a" : "div", attributes, html("strong", {}, numberText(count)), " ", name);
  };
  return html("div", "tiles", all.map(tile));
}

/** What the new bugs lead back to. */
function causesSection() {
  const causes = rowsOf("new").filter((row) => row.cause ?? row.had_no_verdict);
  const body = list("rows", causes, ({ cause, bugs }) =>
    html(
      "p",
      {},
      ...(cause
        ? editText(cause)
        : ["The baseline had no verdict for their tasks, so these may be older than this change"]),
      " · ",
      link(
        href(`finding/${bugs[0].findings[0]}`, { step: cause && "cause" }),
        countText(
          bugs.reduce((sum, bug) => sum + bug.count, 0),
          "new bug",
        ),
      ),
    ),
  );
  return causes.length > 0 && section("Causes", causes.length, body);
}

/** @param {Section} changes */
function changesSection({ kind, title, count, rows }) {
  if (count === 0 && rows.length === 0) return null;
  const bugs = rows.flatMap((row) => row.bugs);
  const marks = report.marks.filter((mark) => rows.some((row) => row.mark === mark.name));
  // Tasks that are only named get a row each.
  const lines = rows.flatMap((row) =>
    row.text ? row : row.tasks.map((id) => ({ ...row, tasks: [id] })),
  );
  const unlisted = kind === "proofs_lost" ? count - lines.flatMap((row) => row.tasks).length : 0;
  return section(
    title,
    count || null,
    bugs.length > 0 && bugList(bugs),
    marks.length > 0 && list("cards", marks, markCard, FIRST_CARDS),
    lines.length > 0 && list("rows", lines, (row) => tasksRow(kind, row), FIRST_CARDS),
    unlisted > 0 &&
      aside(
        link(href("proofs", { state: "lost" }), countText(unlisted, "proof")),
        " lost to the new bugs above.",
      ),
  );
}

/**
 * A finding that an execution confirmed stands for its bug.
 * @param {Bug[]} bugs
 */
function bugList(bugs) {
  const cards = bugs.map((bug) => {
    const findings = lookUp(findingsById, bug.findings);
    findings.sort((a, b) => Number(isConfirmed(b)) - Number(isConfirmed(a)));
    return { findings, bug };
  });
  // Without a site there is only a task to name, and that takes one line.
  return cards.some(({ findings }) => findings[0].line)
    ? list(
        "cards",
        cards,
        ({ findings, bug }) => findingCard(findings, bug.is_known_site),
        FIRST_CARDS,
      )
    : list(
        "rows",
        cards.flatMap(({ findings }) => findings),
        findingLine,
        FIRST_CARDS,
      );
}

/**
 * @param {string} kind
 * @param {SectionRow} row
 * @returns {Content}
 */
function tasksRow(kind, row) {
  if (row.place) {
    const [file, line] = row.place;
    const source = link(href("change", { file, line }), positionText(fileName(file), line));
    return html("p", {}, source, " ", withCode(row.text));
  }
  const [first, ...others] = lookUp(tasksById, row.tasks);
  if (!first)
    return kind === "coverage_drops" ? link(href("coverage"), row.text) : withCode(row.text);
  if (kind === "unverified") return unknownRow(first);
  const linkTo = OF_PROOFS.has(kind) ? proofLink : taskLink;
  const otherLinks = () => list("bare", others, (task) => linkTo(task, taskName(task)));
  return [
    taskLine(first, null, withCode(row.text), linkTo(first)),
    others.length > 0 &&
      disclosure(`Likewise in ${countText(others.length, "other task")}`, otherLinks),
  ];
}

function unknownsSection() {
  const groups = unknownsByReason();
  const body = list("rows", groups, ([reason, tasks]) => {
    const tasksLink = link(href("unknowns", { reason }), countText(tasks.length, "task"));
    return html("div", "heading", verdictBadge(tasks[0].run), tasksLink);
  });
  return groups.length > 0 && section("Without a verdict", null, body);
}

function problemsSection() {
  const { problems } = report;
  const body = list("stack", problems, ({ path, message }) =>
    callout("red", "alert", html("code", {}, path), html("p", {}, message)),
  );
  return problems.length > 0 && section("Unreadable inputs", problems.length, body);
}

function warningsSection() {
  const { warnings } = report;
  const body = list("stack", warnings, ({ message, subjects }) => {
    const names = () => list("bare", subjects ?? [], (subject) => html("code", {}, subject));
    const affected = subjects && disclosure(`${numberText(subjects.length)} affected`, names);
    return callout("amber", "alert", message, affected);
  });
  return warnings.length > 0 && section("Warnings", warnings.length, body);
}
