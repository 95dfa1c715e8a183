// How findings, tasks and their states are named and badged.
/** @import { Direction, Finding, Mark, Outcome, Run, State, Task, Validation, Verifier } from "./types.js" */
/** @import { IconName } from "./icons.js" */
import { hasChunk, report } from "./data.js";
import { html, separated } from "./dom.js";
import { capitalized } from "./format.js";
import { badge, callout, link, webLink } from "./parts.js";
import { href } from "./route.js";

/** @type {Record<Outcome, [string, IconName, string]>} */
export const REPLAY_LOOKS = {
  confirmed: ["red", "play", "Confirmed by execution"],
  "not-reproduced": ["grey", "play", "Not reproduced"],
  "not-replayable": ["grey", "minus", "Not replayable"],
};
/** @type {Record<Validation["outcome"], [string, IconName, string]>} */
const VALIDATION_LOOKS = {
  confirmed: ["blue", "check", "Witness confirmed"],
  refuted: ["amber", "cross", "Witness refuted"],
  unknown: ["grey", "minus", "Witness not validated"],
};
/** @type {Record<Direction, [string, IconName, string]>} */
export const DIRECTION_LOOKS = {
  weaker: ["amber", "alert", "Weaker"],
  edited: ["blue", "info", "Edited"],
  stronger: ["green", "plus", "Stronger"],
};
const [NEW_PROOFS, LOST_PROOFS] = [new Set(report.proofs_new), new Set(report.proofs_lost)];
const MARK_NAMES = {
  bug: "Real bug",
  "false-alarm": "False alarm",
  accepted: "Accepted",
  "known-unknown": "Known to give no verdict",
  "untrusted-proof": "Untrusted proof",
  weaker: "Weaker on purpose",
  "must-fail": "Must fail",
};

const HAS_VARIANTS = new Set(report.tasks.map((task) => task.variant)).size > 1;

/** @param {State} state */
export function findingBadge(state) {
  if (state.is === "new") return badge("red", "plus", "New");
  if (state.is === "unchanged") return badge("grey", "same", "Unchanged");
  if (state.is === "undecided") return badge("amber", "question", "Undecided");
  if (state.reason === "proved") return badge("green", "check", "Fixed");
  return badge("blue", "minus", state.reason === "removed" ? "Removed" : "Not reported");
}

/**
 * What this run did to a proof that still stands, the gravest first.
 * @param {Task} task
 * @returns {Direction[]}
 */
export function directionsOf(task) {
  const all = /** @type {const} */ (["weaker", "edited", "stronger"]);
  return task.proof?.state.is === "undecided" ? [] : all.filter((direction) => task[direction]);
}

/** @param {Task} task */
export function proofBadge(task) {
  if (!task.proof) return null;
  const { state } = task.proof;
  const [direction] = directionsOf(task);
  if (task.is_bounded && !direction && state.is !== "undecided")
    return badge("amber", "alert", "Proved up to a bound");
  if (task.affected) return badge("amber", "question", "Not verified again");
  if (task.is_left_out) return badge("grey", "same", "Not affected");
  if (NEW_PROOFS.has(task.id)) return badge("green", "plus", "New proof");
  if (direction) return badge(...DIRECTION_LOOKS[direction]);
  if (state.is === "new") return badge("grey", "same", "Passes");
  if (state.is === "unchanged") return badge("grey", "same", "Still proved");
  if (LOST_PROOFS.has(task.id)) return badge("red", "cross", "Proof lost");
  if (state.is === "undecided") return badge("amber", "question", "Proof undecided");
  if (state.reason === "removed") return badge("blue", "minus", "Proof removed");
  return badge("red", "cross", "Proof lost");
}

/** @param {Run | null} run */
export function verdictBadge(run) {
  if (!run) return html("span", "muted", "no result");
  if (run.verdict === "true")
    return badge("green plain", "check", run.status?.startsWith("proved") ? run.status : "true");
  if (run.verdict === "false") return badge("red plain", "cross", "false");
  return badge("amber plain", "question", unknownReason(run));
}

/** @param {Run} run */
export function unknownReason(run) {
  return run.status || "not finished";
}

/** @param {Mark | null} mark */
export function markBadge(mark) {
  return mark && badge("violet", "tag", MARK_NAMES[mark.as]);
}

/** @param {Mark | null} mark */
export function markCallout(mark) {
  if (!mark) return null;
  const verdict = html("strong", {}, `${MARK_NAMES[mark.as]}. `);
  return callout("violet", "tag", verdict, mark.reason, markFacts(mark));
}

/** @param {Validation | null | undefined} validation */
export function validationCallout(validation) {
  if (!validation) return null;
  const [tone, symbol, title] = VALIDATION_LOOKS[validation.outcome];
  return callout(
    tone,
    symbol,
    html("strong", {}, `${title}. `),
    `${capitalized(validation.reason)}.`,
  );
}

/** @param {Mark} mark */
export function markFacts(mark) {
  return dotted([
    `Mark ${mark.name}`,
    mark.status && `status: ${mark.status}`,
    mark.tags && `tags: ${mark.tags.join(", ")}`,
    mark.link && webLink(mark.link, mark.link),
  ]);
}

/**
 * What is known about a finding besides its state.
 * @param {Finding} finding
 */
export function findingFlags(finding) {
  return [
    finding.replay && badge(...REPLAY_LOOKS[finding.replay]),
    finding.validation && badge(...VALIDATION_LOOKS[finding.validation.outcome]),
    finding.has_returned && badge("red", "loop", "Was fixed"),
    markBadge(finding.mark),
    finding.is_expected && badge("grey", "check", "Expected"),
  ];
}

/** @param {Finding} finding */
export function findingTitle(finding) {
  return [finding.fault, ...(finding.function ? [" in ", html("code", {}, finding.function)] : [])];
}

/** @param {Finding} finding */
export function findingLink(finding) {
  return link(href(`finding/${finding.id}`), findingTitle(finding));
}

/**
 * A variant that all tasks share tells nothing.
 * @param {Task} task
 */
export function variantOf(task) {
  return HAS_VARIANTS ? task.variant : "";
}

/** @param {Task} task */
export function taskName(task) {
  return variantOf(task) ? `${task.short_name} (${task.variant})` : task.short_name;
}

/** @param {Task} task */
export function taskLink(task, text = task.short_name) {
  return html("a", { href: href(`task/${task.id}`), title: task.name }, text);
}

/** @param {Task} task */
export function hasProofView(task) {
  return Boolean(task.proof) || hasChunk(`scope/${task.id}`);
}

/** @param {Task} task */
export function proofLink(task, text = task.short_name) {
  if (!hasProofView(task)) return taskLink(task, text);
  return html("a", { href: href(`proof/${task.id}`), title: task.name }, text);
}

/** @param {Verifier | undefined} verifier */
export function verifierName(verifier) {
  return [verifier?.name, verifier?.version].filter(Boolean).join(" ");
}

/**
 * Lines break between options, not at their hyphens.
 * @param {Verifier | undefined} verifier
 */
export function optionsText(verifier) {
  const words = (verifier?.options ?? "").split(" ").map((word) => html("span", "word", word));
  return html("code", {}, separated(words, " "));
}

/**
 * Why a result is absent or undecided, as a sentence.
 * @param {{ state: State, why: string }} result
 */
export function whyText({ state, why }) {
  const since = state.since ? ` Undecided since ${state.since.slice(0, 7)}.` : "";
  return why && `${capitalized(why)}.${since}`;
}

/**
 * A line of short facts.
 * @param {import("./dom.js").Leaf[]} facts
 */
export function dotted(facts) {
  const dot = html("span", { class: "dot", "aria-hidden": true }, " · ");
  return html(
    "p",
    "facts",
    separated(
      facts.map((fact) => fact && html("span", "word", fact)),
      dot,
    ),
  );
}
