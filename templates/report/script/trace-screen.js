// A trace beside its source, with the controls that step through it.
/** @import { Edge, Finding, Step, TraceData } from "./types.js" */
/** @import { Folding } from "./automaton.js" */
/** @import { Content } from "./dom.js" */
/** @import { LineMark } from "./source-pane.js" */
/** @import { Tab } from "./workbench.js" */
import { Automaton } from "./automaton.js";
import { CallStack } from "./call-stack.js";
import { fill, html } from "./dom.js";
import { countText, entry, numberText, positionText } from "./format.js";
import { GraphPane } from "./graph-pane.js";
import { button, searchBox } from "./parts.js";
import { isLive } from "./results.js";
import { remember } from "./route.js";
import { SourcePane, lineKey } from "./source-pane.js";
import { stepText, stepValues } from "./step-text.js";
import { Stepper } from "./stepper.js";
import { TraceModel } from "./trace-model.js";

import { TraceTree } from "./trace-tree.js";
import { ValuesPane } from "./values-pane.js";
import { Tabs, workbench } from "./workbench.js";

const CHANGED_MARK = { kind: "washed amber pickable", sign: "±", meaning: "Changed" };

export class TraceScreen {
  #model;
  #stepper;
  #tree;
  #stack;
  #values;
  #source;
  #tabs;
  /** The steps with a hint, the changed line or the violation. */
  #landmarks;
  /** @type {GraphPane | undefined} */
  #graph;
  /** The steps on each line. @type {Map<string, number[]>} */
  #visits = new Map();
  /** @type {Map<string, LineMark>} */
  #marks = new Map();

  /**
   * @param {Finding} finding
   * @param {TraceData} data
   * @param {URLSearchParams} query
   * @param {{ heading: Content, details: () => HTMLElement }} around
   */
  constructor(finding, data, query, { heading, details }) {
    const { steps, graph } = data;
    const pick = (/** @type {number} */ step) => this.#stepper.moveTo(step);
    steps.forEach((step, position) => entry(this.#visits, lineKey(step), () => []).push(position));
    const changed = finding.changed_line && lineKey(finding.changed_line);
    if (changed && changed !== lineKey(finding)) this.#marks.set(changed, CHANGED_MARK);
    this.#model = new TraceModel(steps, data.cause, data.input_rows);
    this.#tree = new TraceTree(this.#model, finding.message ?? finding.fault, pick);
    this.#stack = new CallStack(this.#model, pick);
    this.#values = new ValuesPane(steps, data.memory, pick);
    this.#source = new SourcePane({
      files: data.files,
      staleFiles: data.stale_files,
      isFromEarlierRun: !isLive(finding),
      quotes: [
        ...data.snippet.map(([line, text]) => ({ file: finding.file, line, text })),
        ...steps,
      ],
      mark: (file, line) => this.#mark(lineKey({ file, line })),
      onPick: (file, line) => this.#moveAmong(this.#visits.get(lineKey({ file, line })) ?? [], 1),
    });
    this.#landmarks = steps.flatMap((step, at) =>
      step.hints || step.violation || at === data.cause ? at : [],
    );
    const onMove = (/** @type {number} */ step) => {
      remember({ step: step + 1 });
      this.#show();
    };
    this.#stepper = new Stepper(
      steps.length,
      onMove,
      this.#landmarks.map((at) => [
        at,
        steps[at].violation ? "tall red" : at === data.cause ? "tall amber" : "blue",
      ]),
    );
    const site = steps.findLastIndex((step) => step.violation);
    const wanted =
      query.get("step") === "cause" && data.cause !== null
        ? data.cause + 1
        : Number(query.get("step"));
    this.#stepper.place((wanted || site + 1 || steps.length) - 1);
    const jump = steps.some((step) => step.hints) ? "Next hint" : "Violation";
    const { cause } = data;
    if (cause !== null) this.#stepper.element.append(button("Change", () => pick(cause)));
    const onJump = () => (jump === "Violation" ? pick(site) : this.press("n"));
    if (site >= 0 || jump !== "Violation") this.#stepper.element.append(button(jump, onJump));

    /** @type {Tab[]} */
    const tabs = [
      {
        name: "trace",
        title: "Trace",
        panel: () => this.#tree.element,
        onShown: () => this.#showTab(),
      },
      { name: "details", title: "Details", panel: details },
    ];
    if (graph?.edges.length) {
      const panel = () =>
        (this.#graph ??= traceGraph(new Automaton(graph), this.#model, pick)).element;
      tabs.splice(1, 0, { name: "graph", title: "Graph", panel, onShown: () => this.#showTab() });
    }
    const folds = html(
      "div",
      "joined folds",
      button("Unfold all", () => this.#refold(() => this.#model.openAll())),
      button("Fold", () => this.#refold(() => this.#model.foldAll())),
    );
    const tools = html("div", "toolbar trace-tools", this.#search(), folds);
    this.#tabs = new Tabs(tabs, query.get("view"), tools);
    const left = html("div", "column", this.#tabs.element, this.#stack.element);
    const right = [this.#source.element, this.#values.element];
    this.element = workbench(heading, left, right, this.#stepper.element);
  }

  start() {
    this.#tabs.show();
    this.#show();
  }

  /** @param {string} key */
  press(key) {
    if (key === "g") this.#tabs.open(this.#tabs.current.name === "graph" ? "trace" : "graph");
    else if (key === "n") this.#moveAmong(this.#landmarks, 1);
    else if (key === "p") this.#moveAmong(this.#landmarks, -1);
    else return this.#stepper.press(key);
    return true;
  }

  /** Enter goes to the next step that has the text, and with Shift to the one before. */
  #search() {
    /** @type {number[]} */
    let matches = [];
    const tally = html("span", { class: "muted matches", role: "status" });
    const box = searchBox("Search steps", null, (wanted) => {
      matches = this.#model.steps.flatMap((step, at) =>
        wanted && hasText(step, wanted) ? at : [],
      );
      box.setAttribute("aria-invalid", `${Boolean(wanted) && matches.length === 0}`);
      fill(tally, wanted && `${numberText(matches.length)} found`);
      this.#tree.highlight(matches);
    });
    box.addEventListener("keydown", ({ key, shiftKey }) => {
      if (key !== "Enter" || matches.length === 0) return;
      this.#moveAmong(matches, shiftKey ? -1 : 1);
      fill(
        tally,
        `${numberText(matches.indexOf(this.#stepper.position) + 1)} of ${numberText(matches.length)}`,
      );
    });
    return [box, tally];
  }

  /**
   * Moves to the next or the previous of some steps, and round at the end.
   * @param {number[]} steps
   * @param {1 | -1} direction
   */
  #moveAmong(steps, direction) {
    const ordered = direction > 0 ? steps : [...steps].reverse();
    const target =
      ordered.find((step) => (step - this.#stepper.position) * direction > 0) ?? ordered.at(0);
    if (target !== undefined) this.#stepper.moveTo(target);
  }

  /** @param {() => void} change */
  #refold(change) {
    change();
    this.#showTab();
  }

  #show() {
    const { position } = this.#stepper;
    const { steps } = this.#model;
    // The stack takes its room first, so that the tree knows how much is left.
    this.#stack.show(position);
    this.#values.show(position);
    this.#showTab();
    const placed =
      steps.findLast((step, at) => at <= position && step.line) ?? steps.find((step) => step.line);
    this.#source.show(placed?.file ?? "", steps[position].line ?? 0);
  }

  #showTab() {
    const { position } = this.#stepper;
    this.#model.reveal(position);
    if (this.#tabs.current.name === "trace") this.#tree.show(position);
    if (this.#tabs.current.name === "graph") this.#graph?.show(position);
  }

  /**
   * @param {string} key A line's.
   * @returns {LineMark | undefined}
   */
  #mark(key) {
    const { steps } = this.#model;
    const visits = this.#visits.get(key);
    if (!visits) return undefined;
    const current = steps[this.#stepper.position];
    const mark = entry(this.#marks, key, () => visitedMark(visits.map((step) => steps[step])));
    return { ...mark, note: lineKey(current) === key && stepValues(current) };
  }
}

/**
 * A number is also looked for as a whole line number, so that `7` does not find line 17.
 * @param {Step} step
 * @param {string} wanted
 */
function hasText(step, wanted) {
  const place = wanted.includes(":") ? positionText(step.file, step.line) : step.file;
  const texts = [stepText(step), stepValues(step), place, step.function, ...(step.hints ?? [])];
  return (
    String(step.line) === wanted.trim() ||
    texts.join("\n").toLowerCase().includes(wanted.toLowerCase())
  );
}

/**
 * @param {Step[]} visits The steps on one line.
 * @returns {LineMark}
 */
function visitedMark(visits) {
  if (visits.some((step) => step.violation)) {
    return { kind: "washed red pickable", sign: "✕", meaning: "The violation" };
  }
  if (visits.some((step) => step.hints)) {
    return { kind: "washed blue pickable", sign: "i", meaning: "Has a hint" };
  }
  const meaning = `On the trace: ${countText(visits.length, "step")}`;
  return { kind: "blue pickable", sign: "•", meaning };
}

/**
 * The graph is folded as the tree is.
 * @param {Automaton} automaton
 * @param {TraceModel} model
 * @param {(step: number) => void} onPick
 */
function traceGraph(automaton, model, onPick) {
  /** @type {Folding} */
  const folding = {
    version: () => model.version,
    groupOf: (state) => model.covers[automaton.owners[state]] ?? -1,
    name: (node) => {
      const repeat = model.repeatAt(node);
      return repeat ? countText(repeat.rounds, "more round") : `${model.steps[node].calls}()`;
    },
    open: (node) => model.toggle(node),
  };
  const hasThreads = model.steps.some((step) => step.thread);
  const describe = (/** @type {Edge} */ edge) => {
    /** @type {Step} */
    const step = model.steps[edge.step ?? -1] ?? { depth: 0, text: edge.text, line: edge.line };
    const thread = hasThreads && edge.step !== undefined ? `T${step.thread ?? 0}: ` : "";
    return { text: thread + (step.held ? `[${step.held}]` : stepText(step)), line: step.line };
  };
  return new GraphPane(automaton, folding, describe, onPick);
}
