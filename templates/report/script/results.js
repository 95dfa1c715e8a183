// Findings and tasks as cards, for the overview and a task's page.
/** @import { ChangedLine, Finding, Step, Task } from "./types.js" */
/** @import { Content } from "./dom.js" */
import { html, separated } from "./dom.js";
import { countText, positionText } from "./format.js";
import { code, withCode } from "./highlight.js";
import {
  dotted,
  findingBadge,
  findingFlags,
  findingLink,
  markBadge,
  taskLink,
  taskName,
  variantOf,
  whyText,
} from "./labels.js";
import { disclosure, link, list, permalink } from "./parts.js";
import { href } from "./route.js";
import { stepText, threadChip } from "./step-text.js";

const EDIT_WORDS = {
  changed: " changed to ",
  added: " was added: ",
  moved: " was moved: ",
  "deleted-before": " lost the code before it: ",
  "lacks-body": " calls a function that has no body in the proof: ",
};

/** @param {Finding} finding */
export function isConfirmed(finding) {
  return finding.replay === "confirmed";
}

/**
 * It is from this run, so its lines are those of this commit.
 * @param {Finding} finding
 */
export function isLive({ state }) {
  return state.is === "new" || state.is === "unchanged";
}

/**
 * The findings that one faulty line makes. The first stands for them all.
 * @param {Finding[]} findings
 * @param {boolean} isKnownSite The baseline reaches the line too, by another path.
 */
export function findingCard([finding, ...others], isKnownSite = false) {
  const heading = html("h3", {}, findingLink(finding));
  const facts = [
    finding.line && sitePosition(finding),
    html("span", {}, "task ", taskLink(finding.task)),
    variantOf(finding.task),
    finding.property,
    finding.traces ? countText(finding.traces, "trace") : "no witness",
    isKnownSite && "a new path to a known site",
  ];
  const otherLinks = () =>
    list("bare", others, (other) => [
      link(href(`finding/${other.id}`), taskName(other.task)),
      html("span", "muted", ` ${other.call_path.join(" › ")}`),
    ]);
  return [
    html("div", "heading", findingBadge(finding.state), heading, findingFlags(finding)),
    dotted(facts),
    finding.why && html("p", {}, whyText(finding)),
    (finding.accesses.length < 2 || finding.sentence) && account(finding),
    finding.mark && html("p", "muted", `Mark ${finding.mark.name}: ${finding.mark.reason}`),
    finding.accesses.length > 1
      ? finding.accesses.map(accessQuote)
      : finding.code &&
        html("div", "quote", html("span", "muted", finding.line), code(finding.code)),
    callPath(finding),
    others.length > 0 && disclosure(`${countText(others.length, "more finding")} here`, otherLinks),
  ];
}

/**
 * One of a race's accesses.
 * @param {Step} step
 */
function accessQuote(step) {
  const place = [step.function, positionText(null, step.line)].filter(Boolean).join(", ");
  const remarks = step.hints && html("span", {}, step.hints.join(" "));
  return html(
    "div",
    "quote access",
    threadChip(step.thread ?? 0),
    html("span", "muted", place),
    code(stepText(step)),
    remarks,
  );
}

/**
 * What goes wrong: from the trace's values if it has them, else in the verifier's words.
 * @param {Finding} finding
 */
export function account({ sentence, message }) {
  return (sentence ?? message) && html("p", {}, sentence ? withCode(sentence) : message);
}

/** @param {ChangedLine} changed */
export function editText({ file, line, edit, text }) {
  return [permalink(file, line), EDIT_WORDS[edit], code(text)];
}

/** @param {Finding} finding */
export function findingLine(finding) {
  const what = [
    findingBadge(finding.state),
    findingLink(finding),
    html("span", "muted", "in task"),
  ];
  return taskLine(finding.task, what, whyText(finding));
}

/** @param {Finding} finding */
export function sitePosition(finding) {
  const why = "The witness does not name this line; it was worked out from the sources";
  const inferred = finding.is_inferred && [" ", html("span", { title: why }, "(inferred)")];
  return html("span", {}, permalink(finding.file, finding.line, isLive(finding)), inferred);
}

/**
 * One line about a task.
 * @param {Task} task
 * @param {Content} state
 * @param {Content} remark
 */
export function taskLine(task, state, remark, target = taskLink(task)) {
  const facts = [variantOf(task), task.property !== "unknown" && task.property]
    .filter(Boolean)
    .join(" · ");
  const name = html("strong", {}, target);
  const details = [
    html("span", "muted", facts),
    markBadge(task.mark),
    html("span", "remark-text", remark),
  ];
  return html("div", "heading", state, name, details);
}

/** @param {Finding} finding */
function callPath({ call_path: path, values: all, sentence }) {
  const values = sentence ? [] : all;
  if (path.length < 2 && values.length === 0) return null;
  const calls = path.map((name) => html("code", {}, name));
  const given = values.length > 0 && [html("span", "muted", " with "), code(values.join(", "))];
  return html("p", "path", separated(calls, html("span", "muted", " › ")), given);
}
