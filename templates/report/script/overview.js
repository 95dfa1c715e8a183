// The first page: whether to worry, and where to look.
/** @import { ChangedLine, Group, Side, Task, View } from "./types.js" */
/** @import { Content } from "./dom.js" */
import { countsSection, verifiersSection } from "./counts.js";
import { findingsById, lookUp, report, tasksById } from "./data.js";
import { html } from "./dom.js";
import { capitalized, countText, entry, numberText } from "./format.js";
import { withCode } from "./highlight.js";
import { proofBadge, verdictBadge, whyText } from "./labels.js";
import { marksSection } from "./marks.js";
import { aside, badge, callout, disclosure, link, list, section } from "./parts.js";
import { editText, findingCard, findingLine, isConfirmed, taskLine } from "./results.js";
import { href } from "./route.js";
import { unknownRow, unknownsByReason } from "./unknowns.js";

const FIRST_CARDS = 8;
const GATE_WORDS = new Map([
  ["new", "new bugs"],
  ["undecided", "lost verdicts"],
  ["weakened", "weaker proofs"],
  ["no-verdict", "tasks without a verdict"],
  ["proof-lost", "lost proofs"],
  ["wrong-verdict", "wrong verdicts"],
  ["finding", "unmarked findings"],
  ["returned", "fixed bugs that are back"],
]);

/** @returns {View} */
export function overview() {
  const { news } = report;
  const element = html(
    "div",
    "page",
    hero(),
    tiles(),
    problemsSection(),
    causesSection(),
    groupsSection("New bugs", news.new),
    scopesSection("Weaker proofs", "weaker"),
    groupsSection("Fixed bugs that are back", news.returned),
    groupsSection("Undecided", news.undecided),
    proofsSection("Proofs lost", news.proofs_lost),
    groupsSection("Fixed", news.fixed),
    groupsSection("No longer reported", news.gone),
    groupsSection("New, but marked", news.new_but_marked),
    groupsSection("New, but expected", news.new_but_expected),
    groupsSection("Known bugs whose path changed", news.touched),
    scopesSection("Proofs with other conditions", "edited"),
    scopesSection("Stronger proofs", "stronger"),
    marksSection("Marks added", (mark) => mark.added),
    marksSection("Marks that need a look", (mark) => !mark.added && mark.trouble !== null),
    tasksSection("Wrong verdicts", news.wrong_verdicts, (task) =>
      taskLine(task, verdictBadge(task.run), `Expected ${task.run?.expected?.verdict}.`),
    ),
    tasksSection("Tasks without a verdict", news.unknown_tasks, (task) =>
      taskLine(task, verdictBadge(task.run), ""),
    ),
    tasksSection("Left unverified", news.unverified, unknownRow),
    proofsSection("New proofs", news.proofs_new),
    proofsSection("Proofs removed", news.proofs_removed),
    resourcesSection(),
    coverageDropsSection(),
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
  );
}

/**
 * @param {Side} side
 * @param {string} unnamed
 */
function revision({ branch, commit }, unnamed) {
  const name = [branch, commit?.slice(0, 7)].filter(Boolean).join(" @ ");
  return name ? html("code", "revision", name) : unnamed;
}

function tiles() {
  const { news, tasks } = report;
  const known = [...findingsById.values()].filter((finding) => finding.state.is === "unchanged");
  const proved = tasks.filter((task) => task.run?.verdict === "true");
  const unknown = tasks.filter((task) => task.run?.verdict === "unknown");
  /** @type {[string, number, string, string][]} */
  const all = [
    ["New", findingCount(news.new), "red", href("findings", { change: "new" })],
    ["Undecided", findingCount(news.undecided), "amber", href("findings", { change: "undecided" })],
    ["Fixed", findingCount(news.fixed), "green", href("findings", { change: "fixed" })],
    ["Proofs lost", news.proofs_lost.length, "red", href("proofs", { state: "lost" })],
    ["Known", known.length, "", href("findings", { state: "unchanged" })],
    ["Tasks passed", proved.length, "", href("tasks", { verdict: "true" })],
    ["No verdict", unknown.length, "", href("unknowns")],
  ];
  const tile = (/** @type {(typeof all)[number]} */ [name, count, tone, target]) => {
    const attributes = { class: `tile ${count ? tone : "zero"}`, href: count > 0 && target };
    return html(count ? "a" : "div", attributes, html("strong", {}, numberText(count)), " ", name);
  };
  return html("div", "tiles", all.map(tile));
}

/** @param {Group[]} groups */
function findingCount(groups) {
  return groups.reduce((sum, group) => sum + group.findings.length, 0);
}

/** The changed lines that the new findings lead back to. */
function causesSection() {
  /** @type {Map<string, { changed: ChangedLine, ids: string[] }>} */
  const causes = new Map();
  for (const { findings } of report.news.new) {
    const changed = findingsById.get(findings[0])?.changed_line;
    if (!changed) continue;
    entry(causes, JSON.stringify(changed), () => ({ changed, ids: [] })).ids.push(...findings);
  }
  const body = list("rows", [...causes.values()], ({ changed, ids }) => [
    ...editText(changed),
    " · ",
    link(href(`finding/${ids[0]}`, { step: "cause" }), countText(ids.length, "new finding")),
  ]);
  return causes.size > 0 && section("Causes", causes.size, body);
}

/**
 * @param {string} title
 * @param {"weaker" | "edited" | "stronger"} direction
 */
function scopesSection(title, direction) {
  return tasksSection(title, report.news[direction], (task) =>
    taskLine(task, null, withCode(`It ${task[direction]}.`)),
  );
}

/** @param {Group[]} groups */
function bugCount(groups) {
  return groups.reduce((sum, group) => sum + group.bugs, 0);
}

/**
 * A finding that an execution confirmed stands for its group.
 * @param {string} title
 * @param {Group[]} groups
 */
function groupsSection(title, groups) {
  const cards = groups.map((group) => {
    const findings = lookUp(findingsById, group.findings);
    findings.sort((a, b) => Number(isConfirmed(b)) - Number(isConfirmed(a)));
    return { findings, group };
  });
  // Without a site there is only a task to name, and that takes one line.
  const body = cards.some((it) => it.findings[0].line)
    ? list("cards", cards, (it) => findingCard(it.findings, it.group.is_known_site), FIRST_CARDS)
    : list(
        "rows",
        cards.flatMap((it) => it.findings),
        findingLine,
        FIRST_CARDS,
      );
  return groups.length > 0 && section(title, bugCount(groups), body);
}

/**
 * @param {string} title
 * @param {string[]} ids
 * @param {(task: Task) => Content} line
 */
function tasksSection(title, ids, line) {
  const tasks = lookUp(tasksById, ids);
  return ids.length > 0 && section(title, ids.length, list("rows", tasks, line, FIRST_CARDS));
}

/**
 * @param {string} title
 * @param {string[]} ids
 */
function proofsSection(title, ids) {
  return tasksSection(title, ids, (task) => {
    return task.proof && taskLine(task, proofBadge(task.proof.state), whyText(task.proof));
  });
}

function resourcesSection() {
  const changes = report.news.resources;
  const line = (/** @type {[string, string]} */ [id, change]) =>
    lookUp(tasksById, [id]).map((task) => taskLine(task, null, `${capitalized(change)}.`));
  const body = list("rows", changes, line, FIRST_CARDS);
  return changes.length > 0 && section("Large changes in time or memory", changes.length, body);
}

function coverageDropsSection() {
  const drops = report.news.coverage_drops;
  const body = list("rows", drops, (drop) => link(href("coverage"), drop));
  return drops.length > 0 && section("Coverage fell", null, body);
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
