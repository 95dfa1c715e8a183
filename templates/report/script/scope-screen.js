// A task's scope on its sources: what is reached, assumed and stubbed, and what this run changed.
/** @import { ScopeChange, ScopeData, ScopeFunction, Task } from "./types.js" */
/** @import { Content } from "./dom.js" */
/** @import { LineMark } from "./source-pane.js" */
/** @import { Tab } from "./workbench.js" */
import { hasChunk } from "./data.js";
import { html } from "./dom.js";
import { capitalized, countText, fileName, numberText, positionText } from "./format.js";
import { code, withCode } from "./highlight.js";
import { DIRECTION_LOOKS } from "./labels.js";
import { aside, badge, button, link, list, section } from "./parts.js";
import { findingCard, isLive } from "./results.js";
import { href, remember } from "./route.js";
import { SourcePane, marksLegend } from "./source-pane.js";
import { Tabs, counted, prose, workbench } from "./workbench.js";

const MARKS = {
  reached: { kind: "green", sign: "✓", meaning: "Reached" },
  partly: { kind: "amber", sign: "◐", meaning: "Reached in part" },
  unreached: { kind: "hatched red", sign: "✕", meaning: "Not reached" },
  checked: { kind: "blue", sign: "•", meaning: "Checked" },
  premise: { kind: "washed violet", sign: "▸", meaning: "Assumed or stubbed" },
  weaker: { kind: "washed red changed", sign: "−", meaning: "Weaker" },
  edited: { kind: "washed amber changed", sign: "±", meaning: "Edited" },
  stronger: { kind: "washed green changed", sign: "+", meaning: "Stronger" },
  failure: { kind: "washed red changed", sign: "!", meaning: "Fails" },
};
const PART_TITLES = new Map([
  ["harness", "Harness"],
  ["under-proof", "Code under proof"],
  ["stub", "Stubs"],
  ["assumed", "Named by assumptions"],
  ["helper", "Helpers"],
]);

export class ScopeScreen {
  #data;
  #source;
  #tabs;
  #start;
  #findings;

  /**
   * @param {Task} task
   * @param {ScopeData} data
   * @param {URLSearchParams} query
   * @param {Content} heading
   */
  constructor(task, data, query, heading) {
    this.#data = data;
    const { changes, functions, lines, definitions } = data;
    const changed = changes.flatMap(({ file, lines }) =>
      file && lines ? { file, line: lines[0] } : [],
    );
    const files = [...Object.keys(lines), ...changed.map(({ file }) => file)];
    const defined = new Map(Object.entries(definitions));
    this.#findings = task.findings.filter(isLive);
    const hasCoverage = functions.some(({ reached, unreached }) => reached + unreached > 0);
    const shown = [
      ...(hasCoverage ? ["reached", "partly", "unreached"] : ["checked"]),
      "premise",
      ...changes.map((change) => change.direction),
      this.#findings.length > 0 && "failure",
    ];
    const marks = Object.entries(MARKS).filter(([name]) => shown.includes(name));
    this.#source = new SourcePane({
      files: [...new Set([...files, ...[...defined.values()].map(([file]) => file)])],
      mark: (file, line) => this.#mark(file, line),
      onFile: (file) => remember({ file, line: 0 }),
      definitionOf: (name) => {
        const place = defined.get(name);
        return place && (() => this.#pick(...place));
      },
      footer: marksLegend(marks.map(([, mark]) => mark)),
    });
    const first = changed.at(0) ?? functions[0];
    this.#start = {
      file: query.get("file") ?? first?.file ?? "",
      line: Number(query.has("file") ? query.get("line") : first?.line) || 0,
    };
    const premises = task.scope.filter(
      (row) => !["unreached", "reaches", "checks"].includes(row.label),
    );
    /** @type {Tab[]} */
    const tabs = [
      {
        name: "functions",
        title: counted("Functions", functions.length),
        panel: () => prose(this.#functions(task)),
      },
      {
        name: "premises",
        title: counted("Premises", premises.length),
        panel: () => prose(this.#premises(premises)),
      },
    ];
    if (this.#findings.length) {
      const cards = () => prose(list("cards", this.#findings, (finding) => findingCard([finding])));
      tabs.push({
        name: "findings",
        title: counted("Findings", this.#findings.length),
        panel: cards,
      });
    }
    if (changes.length)
      tabs.unshift({
        name: "changes",
        title: counted("Changes", changes.length),
        panel: () => prose(this.#changes()),
      });
    this.#tabs = new Tabs(tabs, query.get("view"));
    this.element = workbench(heading, this.#tabs.element, this.#source.element);
    this.element.classList.add("of-scope");
  }

  start() {
    this.#tabs.show();
    this.#source.show(this.#start.file, this.#start.line, true);
  }

  /**
   * @param {string} file
   * @param {number} line
   */
  #pick(file, line) {
    remember({ file, line });
    this.#source.show(file, line, true);
  }

  /**
   * @param {string} file
   * @param {number} line
   */
  #place(file, line, text = positionText(fileName(file), line)) {
    return button(text, () => this.#pick(file, line), {
      class: "link",
      title: positionText(file, line),
    });
  }

  #changes() {
    return list("notes", this.#data.changes, ({ direction, text, file, lines }) => [
      html(
        "div",
        "heading",
        badge(...DIRECTION_LOOKS[direction]),
        file && lines && this.#place(file, lines[0], "Show"),
      ),
      html("p", {}, withCode(`It ${text}.`)),
    ]);
  }

  /** @param {Task["scope"]} rows */
  #premises(rows) {
    if (rows.length === 0) return aside("The proof assumes nothing, and has no stub and no bound.");
    return list("notes", rows, ({ label, text, place }) => [
      html(
        "div",
        "heading",
        html("strong", {}, capitalized(label)),
        place && this.#place(...place),
      ),
      html("p", {}, place ? code(text) : text),
    ]);
  }

  /** @param {Task} task */
  #functions(task) {
    const row = (/** @type {ScopeFunction} */ { name, file, line, reached, unreached, checks }) => {
      const firstUnreached = this.#firstUnreached(file, line);
      const share = `${numberText(reached)} of ${numberText(reached + unreached)} reached`;
      return [
        html("span", "grow", this.#place(file, line, name)),
        checks > 0 && html("span", "muted", countText(checks, "check")),
        unreached > 0 && firstUnreached
          ? html("span", "unbroken gap", this.#place(file, firstUnreached, share))
          : reached > 0 && html("span", "muted unbroken", share),
      ];
    };
    const groups = [...PART_TITLES].map(([part, title]) => {
      const functions = this.#data.functions.filter((candidate) => candidate.part === part);
      return (
        functions.length > 0 &&
        section(title, functions.length, list("entries functions", functions, row))
      );
    });
    const general = task.scope.filter((row) => ["checks", "reaches"].includes(row.label));
    const coverage =
      hasChunk(`coverage/${task.id}`) &&
      link(href("coverage", { task: task.id }), "Coverage by file");
    return [
      aside(
        general.map(({ label, text }) => `${capitalized(label)}: ${text}. `),
        coverage,
      ),
      ...groups,
    ];
  }

  /**
   * @param {string} file
   * @param {number} from
   */
  #firstUnreached(file, from) {
    const lines = Object.entries(this.#data.lines[file] ?? {});
    return Number(
      lines.find(([line, facts]) => Number(line) >= from && facts.is_reached === false)?.[0],
    );
  }

  /**
   * @param {string} file
   * @param {number} line
   * @returns {LineMark | undefined}
   */
  #mark(file, line) {
    const facts = this.#data.lines[file]?.[line];
    const covers = (/** @type {ScopeChange} */ change) =>
      change.file === file &&
      change.lines !== null &&
      change.lines[0] <= line &&
      line <= change.lines[1] &&
      (!change.is_of_reach || facts?.is_reached === (change.direction === "stronger"));
    const finding = this.#findings.find(
      (failing) => failing.file === file && failing.line === line,
    );
    if (finding)
      return { ...MARKS.failure, note: link(href(`finding/${finding.id}`), finding.fault) };
    const change = this.#data.changes.find(covers);
    if (change?.is_deletion)
      return { ...MARKS[change.direction], note: `${change.direction}: a line was deleted here` };
    if (change) {
      const ofReach = change.direction === "stronger" ? "newly reached" : "no longer reached";
      return { ...MARKS[change.direction], note: change.is_of_reach ? ofReach : change.direction };
    }
    if (!facts) return undefined;
    const checks = facts.checks ? ` Checks: ${facts.checks.join(", ")}.` : "";
    if (facts.is_reached === false) return { ...MARKS.unreached, meaning: `Not reached.${checks}` };
    if (facts.premise) return { ...MARKS.premise, note: facts.premise };
    if (facts.is_partly_reached) return { ...MARKS.partly, meaning: `Reached in part.${checks}` };
    if (facts.is_reached) return { ...MARKS.reached, meaning: `Reached.${checks}` };
    return checks ? { ...MARKS.checked, meaning: checks.trim() } : undefined;
  }
}
