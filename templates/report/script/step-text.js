// What a step says, in the tree, the graph and the state panel.
/** @import { Fact, Step } from "./types.js" */
import { html } from "./dom.js";

const THREAD_TONES = ["blue", "amber", "violet", "teal", "pink", "green"];

/**
 * For a branch, the C expression that held.
 * @param {Step} step
 */
export function stepText(step) {
  if (step.held) return step.held;
  if (step.text) return step.text;
  if (step.calls) return `${step.calls}()`;
  if (step.returns) return "return";
  return step.function ? `in ${step.function}` : step.line ? `line ${step.line}` : "step";
}

/**
 * What a step assigns, or the witness states there.
 * @param {Step} step
 */
export function stepValues({ facts = [], values }) {
  return [...facts.map(factText), ...(values ? [values] : [])].join(", ");
}

/** @param {Fact} fact */
export function factText({ name, value }) {
  return `${name} = ${value}`;
}

/** @param {number} thread */
export function threadTone(thread) {
  return THREAD_TONES[thread % THREAD_TONES.length];
}

/** @param {number} thread */
export function threadChip(thread) {
  return html(
    "span",
    { class: `thread ${threadTone(thread)}`, title: `Thread ${thread}` },
    `T${thread}`,
  );
}

/**
 * Short words about a step, each with its explanation.
 * @param {Step} step
 */
export function stepTags(step) {
  const tag = (/** @type {string} */ text, /** @type {string} */ title) =>
    html("span", { class: "tag", title }, text);
  const hidesCallee = step.calls && !stepText(step).includes(step.calls);
  return [
    step.branch !== undefined &&
      !step.held &&
      tag(String(step.branch), "How the condition came out"),
    hidesCallee && tag(`calls ${step.calls}`, "The function that is entered"),
    step.starts_thread !== undefined &&
      tag(`starts T${step.starts_thread}`, "A thread starts here"),
    step.inferred && tag("inferred", "Worked out from the sources; the witness has no such step"),
  ];
}
