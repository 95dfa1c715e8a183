// The call stack and the latest known values at a step.
/** @import { TraceModel } from "./trace-model.js" */
import { fill, html } from "./dom.js";
import { entry, fileName, numberText, partitionPoint, positionText, shortened } from "./format.js";
import { code } from "./highlight.js";
import { aside, button, list } from "./parts.js";
import { stepTags, stepText, threadChip } from "./step-text.js";

/** @typedef {{ step: number, value: string }} Assignment */
/** @typedef {{ name: string, owner: string, latest: Assignment, before?: Assignment }} Variable */

/** Stands for a frame where a variable belongs to none. */
const GLOBALS = Infinity;

export class TraceState {
  #model;
  #onPick;
  #hasThreads;
  #hasManyFiles;
  /** By frame, then by name, in the order of the trace. @type {Map<number, Map<string, Assignment[]>>} */
  #history = new Map();
  element = html("div", "pane state");

  /**
   * @param {TraceModel} model
   * @param {(step: number) => void} onPick
   */
  constructor(model, onPick) {
    this.#model = model;
    this.#onPick = onPick;
    this.#hasThreads = model.steps.some((step) => step.thread);
    this.#hasManyFiles = new Set(model.steps.flatMap((step) => step.file ?? [])).size > 1;
    model.steps.forEach(({ facts }, step) => {
      for (const { name, value, scope } of facts ?? []) {
        const frame = entry(this.#history, this.#frameFor(step, scope), () => new Map());
        entry(frame, name, () => []).push({ step, value });
      }
    });
  }

  /** @param {number} position */
  show(position) {
    const step = this.#model.steps[position];
    const stack = this.#model.stack(position);
    const variables = this.#variablesAt(position, stack);
    const part = (/** @type {import("./dom.js").Content} */ title, /** @type {Node} */ body) =>
      html("section", { class: "scroller", tabindex: 0 }, html("h2", {}, title), body);
    const values = variables.length
      ? list("variables", variables, (variable) => this.#variable(variable, position))
      : aside("None is known at this step.");
    const current = html(
      "div",
      { class: "current-step", tabindex: 0 },
      code(stepText(step)),
      stepTags(step),
      step.values && html("span", "values", step.values),
      step.hints?.map((hint) => html("span", `hint ${step.violation ? "red" : "blue"}`, hint)),
    );
    fill(
      this.element,
      current,
      part(
        ["Call stack ", this.#hasThreads && threadChip(step.thread ?? 0)],
        list("frames", stack, (it) => this.#frame(it)),
      ),
      part("Latest known values", values),
    );
  }

  /**
   * A step can speak of the function that it enters, or of one that called it.
   * @param {number} step
   * @param {string | null} scope
   */
  #frameFor(step, scope) {
    const { steps, callers } = this.#model;
    if (scope === null) return GLOBALS;
    if (scope === steps[step].calls && callers[step + 1] === step) return step;
    let owner = step;
    while (owner >= 0 && (steps[owner].function ?? "") !== scope) owner = callers[owner];
    return this.#model.frameOf(owner < 0 ? step : owner);
  }

  /**
   * What this step sets or reads comes first, then each frame from the innermost, then the globals.
   * @param {number} position
   * @param {number[]} stack
   */
  #variablesAt(position, stack) {
    const { steps } = this.#model;
    /** @type {[number, string][]} */
    const frames = stack.map((step) => [this.#model.frameOf(step), steps[step].function ?? ""]);
    frames.unshift([position, steps[position].calls ?? ""]);
    frames.push([GLOBALS, "global"]);
    /** @type {Variable[]} */
    const variables = frames.flatMap(([frame, owner]) =>
      [...(this.#history.get(frame) ?? [])].flatMap(([name, all]) => {
        const known = partitionPoint(all, (assignment) => assignment.step <= position);
        return known ? { name, owner, latest: all[known - 1], before: all[known - 2] } : [];
      }),
    );
    const words = new Set(stepText(steps[position]).match(/\w+/g));
    const rank = (/** @type {Variable} */ it) =>
      it.latest.step === position ? 2 : Number(words.has(it.name.split(/\W/)[0]));
    return variables.sort((a, b) => rank(b) - rank(a));
  }

  /** @param {number} position */
  #frame(position) {
    const { function: name, file, line } = this.#model.steps[position];
    return [
      button(name ?? "unknown function", () => this.#onPick(position), {
        class: "link",
        title: name,
      }),
      html(
        "span",
        "position",
        this.#hasManyFiles
          ? positionText(file && shortened(fileName(file), 20), line)
          : positionText(null, line),
      ),
    ];
  }

  /**
   * @param {Variable} variable
   * @param {number} position
   */
  #variable({ name, owner, latest, before }, position) {
    const isChanged = latest.step === position && latest.value !== before?.value;
    const text = code(`${name} = ${latest.value}`);
    const origin = button(`step ${numberText(latest.step + 1)}`, () => this.#onPick(latest.step), {
      class: "link",
    });
    const change = html("strong", {}, before ? `was ${before.value}` : "new");
    return [
      isChanged ? html("mark", "amber", text) : text,
      html("span", "position", owner && `${owner} · `, isChanged ? change : origin),
    ];
  }
}
