// A trace beside its source, with the controls that step through it.
/** @import { Edge, Finding, Step, TraceData } from "./types.js" */
/** @import { Folding } from "./automaton.js" */
/** @import { Content } from "./dom.js" */
/** @import { LineMark } from "./source-pane.js" */
/** @import { Tab } from "./workbench.js" */
import { Automaton } from "./automaton.js";
import { html } from "./dom.js";
import { countText, entry } from "./format.js";
import { GraphPane } from "./graph-pane.js";
import { button, searchBox } from "./parts.js";
import { isLive } from "./results.js";
import { remember } from "./route.js";
import { SourcePane, lineKey } from "./source-pane.js";
import { stepText } from "./step-text.js";
import { Stepper } from "./stepper.js";
import { TraceModel } from "./trace-model.js";
import { TraceState } from "./trace-state.js";
import { TraceTree } from "./trace-tree.js";
import { Tabs, workbench } from "./workbench.js";

const CHANGED_MARK = { kind: "washed amber pickable", sign: "±", meaning: "Changed" };

export class TraceScreen {
  #model;
  #stepper;
  #tree;
  #state;
  #source;
  #tabs;
  /** The steps with a hint or the violation. */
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
    this.#model = new TraceModel(steps);
    this.#tree = new TraceTree(this.#model, finding.message ?? finding.fault, pick);
    this.#state = new TraceState(this.#model, pick);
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
    this.#landmarks = steps.flatMap((step, at) => (step.hints || step.violation ? at : []));
    const onMove = (/** @type {number} */ step) => {
      remember({ step: step + 1 });
      this.#show();
    };
    this.#stepper = new Stepper(
      steps.length,
      onMove,
      this.#landmarks.map((at) => [at, steps[at].violation ? "tall red" : "blue"]),
    );
    const site = steps.findLastIndex((step) => step.violation);
    this.#stepper.place((Number(query.get("step")) || site + 1 || steps.length) - 1);
    const jump = steps.some((step) => step.hints) ? "Next hint" : "Violation";
    if (this.#landmarks.length) this.#stepper.element.append(button(jump, () => this.press("n")));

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
    const right = [this.#source.element, this.#state.element];
    this.element = workbench(heading, this.#tabs.element, right, this.#stepper.element);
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
    const box = searchBox("Search steps", null, (wanted) => {
      const fits = (/** @type {Step} */ step) =>
        `${stepText(step)} ${step.values ?? ""}`.toLowerCase().includes(wanted.toLowerCase());
      matches = this.#model.steps.flatMap((step, at) => (wanted && fits(step) ? at : []));
      box.setAttribute("aria-invalid", `${Boolean(wanted) && matches.length === 0}`);
    });
    box.addEventListener("keydown", ({ key, shiftKey }) => {
      if (key === "Enter") this.#moveAmong(matches, shiftKey ? -1 : 1);
    });
    return box;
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
    this.#showTab();
    this.#state.show(position);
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
    return { ...mark, note: lineKey(current) === key && current.values };
  }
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
  const describe = (/** @type {Edge} */ edge) => {
    /** @type {Step} */
    const step = model.steps[edge.step ?? -1] ?? { depth: 0, text: edge.text, line: edge.line };
    return { text: step.held ? `[${step.held}]` : stepText(step), line: step.line };
  };
  return new GraphPane(automaton, folding, describe, onPick);
}
