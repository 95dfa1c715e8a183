// A proof, shown on the source.
/** @import { Proof, ProofData, Task, View } from "./types.js" */
/** @import { Content } from "./dom.js" */
/** @import { LineMark } from "./source-pane.js" */
/** @import { Stepper } from "./stepper.js" */
/** @import { Tab } from "./workbench.js" */
import { Automaton } from "./automaton.js";
import { hasChunk, loadChunk, report } from "./data.js";
import { fill, html } from "./dom.js";
import { countText, entry, shortened } from "./format.js";
import {
  dotted,
  markCallout,
  proofBadge,
  taskLink,
  variantOf,
  verdictBadge,
  verifierName,
  whyText,
} from "./labels.js";
import { callout, choice, searchBox } from "./parts.js";
import { proofGraph } from "./proof-graph.js";
import { ProofPanels } from "./proof-panels.js";
import { remember } from "./route.js";
import { scopeChanges, scopeSection } from "./scope.js";
import { ScopeScreen } from "./scope-screen.js";
import { SourcePane, lineKey, marksLegend } from "./source-pane.js";
import { Tabs, counted, prose, workbench } from "./workbench.js";

const MAX_NOTE_LENGTH = 120;
const PROOF_MARKS = {
  explored: { kind: "washed green", sign: "✓", meaning: "Explored" },
  oneWay: { kind: "washed amber", sign: "›", meaning: "Taken one way" },
  invariant: { kind: "washed violet", sign: "≡", meaning: "Invariant" },
  unreached: { kind: "hatched red", sign: "✕", meaning: "Never reached" },
};

/**
 * @param {Task} task
 * @param {URLSearchParams} query
 * @returns {Promise<View>}
 */
export async function proofView(task, query) {
  const { proof } = task;
  const title = `Proof of ${task.short_name}`;
  const name = `proof/${task.id}`;
  /** @type {ProofData | null} */
  const data = hasChunk(name) ? await loadChunk(name) : null;
  const tellsWhy = data && (data.lines.length > 0 || data.invariants.length > 0);
  if ((hasChunk(`scope/${task.id}`) && !tellsWhy) || !proof) {
    const screen = new ScopeScreen(
      task,
      await loadChunk(`scope/${task.id}`),
      query,
      proofHeading(task, null),
    );
    return { title, element: screen.element, onShown: () => screen.start() };
  }
  const heading = [proofHeading(task, data), scopeChanges(task)].flat();
  if (data && (data.lines.length || data.files.length || data.graph || data.invariants.length)) {
    const screen = new ProofScreen(proof, data, query, heading);
    return {
      title,
      element: screen.element,
      onShown: () => screen.start(),
      onKey: (key) => screen.press(key),
    };
  }
  const { invariants, scopes } = proof;
  const kept = {
    lines: [],
    annotations: [],
    gaps: [],
    tells_gaps: false,
    invariants_follow: false,
    files: [],
    stale_files: [],
    lacks: [],
    graph: null,
  };
  const panels = new ProofPanels(proof, { ...kept, invariants, scopes }, null);
  const body = proof.witnesses.length > 0 && html("div", "section flow", panels.invariants());
  return {
    title,
    element: html("div", "page", html("header", "flow", heading), scopeSection(task), body),
  };
}

/**
 * @param {Task} task
 * @param {ProofData | null} data
 */
function proofHeading(task, data) {
  const ofRun = !report.is_one_witness;
  const facts = [
    ofRun && html("span", {}, "task ", taskLink(task)),
    variantOf(task),
    task.property !== "unknown" && task.property,
    verifierName(task.run?.verifier),
    data?.lines.length ? countText(data.lines.length, "explored line") : null,
    data?.invariants.length ? countText(data.invariants.length, "invariant") : null,
  ];
  const title = html("h1", {}, "Proof of ", html("code", {}, task.short_name));
  return [
    html("div", "heading", ofRun && (proofBadge(task) ?? verdictBadge(task.run)), title),
    dotted(facts),
    task.proof && proofCaveat(task, task.proof, data),
    markCallout(task.mark),
  ];
}

/**
 * @param {Task} task
 * @param {Proof} proof
 * @param {ProofData | null} data
 */
function proofCaveat(task, proof, data) {
  if (proof.why) return callout("amber", "info", whyText(proof));
  // A verifier that lists its checks writes no witness, and the scope says more than one would.
  if (task.scope.some((row) => row.label === "checks")) return null;
  if (proof.witnesses.length === 0) {
    return callout(
      "amber",
      "alert",
      "There is no correctness witness, so the proof rests on the verdict alone.",
    );
  }
  if (!data)
    return callout(
      "grey",
      "info",
      "The witness is not in this report; these are the invariants that the snapshot keeps.",
    );
  const isEmpty = data.invariants.length === 0 && data.lines.every((line) => !line.condition);
  const why =
    "The witness has no invariant and no branch, so it shows nothing of why the program is safe.";
  return isEmpty && callout("amber", "alert", html("strong", {}, "Empty proof. "), why);
}

class ProofScreen {
  #panels;
  #source;
  #tabs;
  #start;
  #list = prose();
  /** @type {{ element: HTMLElement, stepper: Stepper, show: () => void } | undefined} */
  #graph;

  /**
   * @param {Proof} proof
   * @param {ProofData} data
   * @param {URLSearchParams} query
   * @param {Content} heading
   */
  constructor(proof, data, query, heading) {
    const pick = (/** @type {string} */ file, /** @type {number} */ line) => {
      remember({ file, line });
      this.#source.show(file, line);
    };
    this.#panels = new ProofPanels(proof, data, pick);
    this.#panels.variable = query.get("variable") ?? "";
    this.#panels.isOneWayOnly = query.get("branches") === "one-way";
    const unexplored = data.invariants.map(({ file, line }) => ({ file, line }));
    this.#source = new SourcePane({
      files: data.files,
      staleFiles: data.stale_files,
      quotes: [...data.lines, ...unexplored],
      mark: proofMarks(data, (text) => this.#panels.mentions(text)),
      onPick: pick,
      onFile: (file) => remember({ file, line: 0 }),
      footer: marksLegend(Object.values(PROOF_MARKS)),
    });
    const hasConditions = data.lines.some((line) => line.condition);
    const first =
      data.lines.find((line) => line.condition) ??
      data.invariants.find((invariant) => invariant.line) ??
      data.lines.at(0);
    this.#start = {
      file: query.get("file") ?? first?.file ?? data.files.at(0) ?? "",
      line: Number(query.get("line") ?? first?.line) || 0,
    };
    const view = query.get("view") ?? (hasConditions ? "conditions" : "invariants");
    this.#tabs = new Tabs(this.#tabList(data, query), view);
    this.element = workbench(heading, this.#tabs.element, this.#source.element);
  }

  start() {
    this.#source.show(this.#start.file, this.#start.line);
    this.#tabs.show();
  }

  /** @param {string} key */
  press(key) {
    const isGraph = this.#tabs.current.name === "graph";
    if (key === "g") this.#tabs.open(isGraph ? "conditions" : "graph");
    return key === "g" || Boolean(isGraph && this.#graph?.stepper.press(key));
  }

  /**
   * @param {ProofData} data
   * @param {URLSearchParams} query
   */
  #tabList({ lines, invariants, gaps, graph }, query) {
    const panels = this.#panels;
    /** @type {Tab[]} */
    const tabs = [
      {
        name: "conditions",
        title: counted("Conditions", lines.filter((line) => line.condition).length),
        panel: () => this.#filtered(() => panels.conditions(), true),
      },
      {
        name: "invariants",
        title: counted("Invariants", invariants.length),
        panel: () => this.#filtered(() => panels.invariants(), false),
      },
      {
        name: "blind-spots",
        title: gaps.length ? counted("Blind spots", gaps.length) : "Blind spots",
        panel: () => prose(panels.blindSpots()),
      },
    ];
    if (!graph) return tabs;
    const panel = () =>
      (this.#graph ??= proofGraph(new Automaton(graph), this.#source, Number(query.get("step"))))
        .element;
    return [...tabs, { name: "graph", title: "Graph", panel, onShown: () => this.#graph?.show() }];
  }

  /**
   * @param {() => Content} content
   * @param {boolean} hasBranches
   */
  #filtered(content, hasBranches) {
    const panels = this.#panels;
    const search = searchBox("Filter by variable", panels.variable, (variable) => {
      panels.variable = variable;
      remember({ variable });
      fill(this.#list, content());
      this.#source.refresh();
    });
    const chosen = panels.isOneWayOnly ? "one-way" : "";
    const menu = choice(
      "Branches",
      [
        ["", "All branches"],
        ["one-way", "One way only"],
      ],
      chosen,
      (branches) => {
        panels.isOneWayOnly = Boolean(branches);
        remember({ branches });
        fill(this.#list, content());
      },
    );
    return html(
      "div",
      "panel",
      html("div", "toolbar", search, hasBranches && menu),
      fill(this.#list, content()),
    );
  }
}

/**
 * @param {ProofData} data
 * @param {(text: string) => boolean} isWanted
 * @returns {(file: string, line: number) => LineMark | undefined}
 */
function proofMarks({ lines, invariants, invariants_follow: follow, gaps }, isWanted) {
  const explored = new Map(lines.map((line) => [lineKey(line), line]));
  const unreached = new Set(
    gaps.flatMap(({ file, lines }) => lines.map((line) => lineKey({ file, line }))),
  );
  /** @type {Map<string, string[]>} */
  const stated = new Map();
  for (const invariant of invariants)
    entry(stated, lineKey(invariant), () => []).push(invariant.text);
  return (file, line) => {
    const key = lineKey({ file, line });
    const condition = explored.get(key)?.condition;
    const holding = stated.get(key) ?? [];
    const invariant =
      holding.length > 1
        ? holding.map((text) => `(${text})`).join(follow ? " || " : " && ")
        : holding.at(0);
    const when = follow ? `after${condition?.is_one_way === false ? " one branch" : ""}: ` : "";
    const notes = [
      condition?.is_one_way && isWanted(condition.text) && `only ${condition.text}`,
      invariant && isWanted(invariant) && when + invariant,
    ];
    const note = shortened(notes.filter(Boolean).join("; "), MAX_NOTE_LENGTH);
    if (condition?.is_one_way) return { ...PROOF_MARKS.oneWay, note };
    if (invariant) return { ...PROOF_MARKS.invariant, note };
    if (explored.has(key)) return PROOF_MARKS.explored;
    return unreached.has(key) ? PROOF_MARKS.unreached : undefined;
  };
}
