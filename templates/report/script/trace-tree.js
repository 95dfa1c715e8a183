// The call tree of a trace.
/** @import { TraceModel } from "./trace-model.js" */
/** @import { Step } from "./types.js" */
/** @import { Attributes, Content } from "./dom.js" */
import { classes, html } from "./dom.js";
import { clamp, countText, positionText } from "./format.js";
import { highlighted } from "./highlight.js";
import { icon } from "./icons.js";
import { stepTags, stepText, stepValues, threadChip } from "./step-text.js";
import { NO_NODE } from "./trace-model.js";
import { VirtualList } from "./virtual-list.js";

/** Deeper calls are not indented further, or they would leave no room for their text. */
const MAX_INDENT = 16;

export class TraceTree {
  #model;
  #onPick;
  #fault;
  #hasThreads;
  #version = -1;
  /** The node of each row. A step's remarks follow it as rows of the same node. @type {number[]} */
  #rows = [];
  #cursor = 0;
  /** @type {Set<number>} */
  #matches = new Set();
  #list = new VirtualList({ class: "tree", role: "tree", "aria-label": "Trace" }, (row) =>
    this.#row(row),
  );
  element = this.#list.element;

  /**
   * @param {TraceModel} model
   * @param {string} fault What to call the violation.
   * @param {(step: number) => void} onPick
   */
  constructor(model, fault, onPick) {
    this.#model = model;
    this.#fault = fault;
    this.#onPick = onPick;
    this.#hasThreads = model.steps.some((step) => step.thread);
    this.element.addEventListener("keydown", (event) => {
      if (this.#press(event.key)) event.preventDefault();
    });
  }

  /** @param {number} node */
  show(node = this.#cursor, scrolls = true) {
    const { order, covers, steps, version } = this.#model;
    const before = this.#rows.indexOf(this.#cursor);
    const isRefolded = this.#version !== version;
    this.#cursor = covers[node] === NO_NODE ? node : covers[node];
    if (isRefolded) {
      this.#version = version;
      this.#rows = [];
      for (const shown of order) {
        if (covers[shown] !== NO_NODE) continue;
        const remarks = shown < steps.length ? this.#remarks(steps[shown]).length : 0;
        for (let row = 0; row <= remarks; row++) this.#rows.push(shown);
      }
    }
    const row = this.#rows.indexOf(this.#cursor);
    this.#list.update(
      this.#rows.length,
      scrolls ? row : -1,
      isRefolded ? undefined : [before, row],
    );
    this.element.setAttribute("aria-activedescendant", `node-${this.#cursor}`);
  }

  /** @param {number[]} steps Those that a search found. */
  highlight(steps) {
    this.#matches = new Set(steps);
    this.#list.update(this.#rows.length, -1);
  }

  /** @param {string} key */
  #press(key) {
    const rows = this.#rows;
    if (key === "Enter" || key === " ") this.#toggle(this.#cursor);
    else if (key === "ArrowUp") this.#pick(rows[Math.max(0, rows.indexOf(this.#cursor) - 1)]);
    else if (key === "ArrowDown")
      this.#pick(rows[rows.lastIndexOf(this.#cursor) + 1] ?? this.#cursor);
    else return false;
    return true;
  }

  /** @param {number} node */
  #pick(node) {
    if (this.#model.repeatAt(node)) this.show(node);
    else this.#onPick(node);
  }

  /** @param {number} node */
  #toggle(node) {
    this.#model.toggle(node);
    this.show(this.#cursor, false);
  }

  /** @param {Step} step */
  #remarks(step) {
    return step.hints ?? (step.violation ? [this.#fault] : []);
  }

  /** @param {number} row */
  #row(row) {
    const model = this.#model;
    const node = this.#rows[row];
    const step = model.steps[model.stepOf(node)];
    const remark = this.#rowsAbove(row) - 1;
    if (remark >= 0) {
      const text = this.#remarks(step)[remark];
      const kind = step.violation ? "remark red" : "remark blue";
      const body = [
        icon(step.violation ? "alert" : "info"),
        html("span", { class: "text", title: text }, text),
      ];
      return this.#frame(node, { class: `row ${kind}` }, null, [html("span", "twist"), body]);
    }
    const isFoldable = model.inside.steps[node] > 0;
    const isOpen = Boolean(model.isOpen[node]);
    const repeat = model.repeatAt(node);
    const twist = html("span", "twist", isFoldable ? icon("next") : !repeat && stepIcon(step));
    if (isFoldable) {
      twist.addEventListener("click", (event) => {
        event.stopPropagation();
        this.#toggle(node);
      });
    }
    const kind = repeat
      ? "repeat"
      : classes(
          step.violation && "violation red",
          step.inferred && "inferred",
          node === model.cause && "cause",
          this.#matches.has(node) && "match",
        );
    const attributes = {
      class: `row ${kind}`,
      id: `node-${node}`,
      "aria-selected": node === this.#cursor,
      "aria-expanded": isFoldable ? isOpen : null,
    };
    const body = repeat
      ? [icon("loop"), html("span", "text", countText(repeat.rounds, "more round"))]
      : stepBody(step, this.#continuesLine(row));
    const stated = !repeat && stepValues(step);
    const values = stated && html("span", { class: "values", title: stated }, stated);
    const hints = model.inside.hints[node];
    const hidden = `${countText(model.inside.steps[node], "step")}${hints ? `, ${countText(hints, "hint")}` : ""}`;
    const size = isFoldable && !isOpen && html("span", "tag", hidden);
    return this.#frame(node, attributes, repeat ? null : step, [
      twist,
      body,
      node === model.cause && html("span", "tag", "changed"),
      size,
      values,
    ]);
  }

  /**
   * Whether the row above has this row's text, as the steps of one macro do.
   * @param {number} row
   */
  #continuesLine(row) {
    const [above, step] = [this.#rows[row - 1], this.#rows[row]].map(
      (node) => this.#model.steps[node],
    );
    if (!above || !step?.text || step.violation) return false;
    const place = (/** @type {Step} */ one) =>
      [one.thread, one.depth, one.file, one.line, stepText(one)].join();
    return place(above) === place(step);
  }

  /**
   * How many rows of the same node are above this one.
   * @param {number} row
   */
  #rowsAbove(row) {
    let first = row;
    while (this.#rows[first - 1] === this.#rows[row]) first--;
    return row - first;
  }

  /**
   * @param {number} node
   * @param {Attributes} attributes
   * @param {Step | null} place
   * @param {Content} content
   */
  #frame(node, attributes, place, content) {
    const { depth, thread = 0 } = this.#model.steps[this.#model.stepOf(node)];
    const indent = html("span", "indent");
    indent.style.setProperty("--depth", `${clamp(depth, 0, MAX_INDENT)}`);
    const onclick = () => (this.#model.repeatAt(node) ? this.#toggle(node) : this.#onPick(node));
    return html(
      "div",
      { ...attributes, role: "treeitem", "aria-level": depth + 1, onclick },
      this.#hasThreads && threadChip(thread),
      html(
        "span",
        { class: "number", title: place && positionText(place.file, place.line) },
        place?.line,
      ),
      indent,
      content,
    );
  }
}

/** @param {Step} step */
function stepIcon(step) {
  if (step.loop_head) return html("span", { title: "Loop head" }, icon("loop"));
  if (step.branch !== undefined)
    return html("span", { title: "This condition held" }, icon("branch"));
  return step.returns && html("span", { title: "Return" }, icon("back"));
}

/**
 * @param {Step} step
 * @param {boolean} continuesLine
 */
function stepBody(step, continuesLine) {
  if (continuesLine) {
    const rest = { ...step, text: step.calls ? `… ${step.calls}()` : "…" };
    return [
      html("span", { class: "text muted", title: stepText(step) }, rest.text),
      ...stepTags(rest),
    ];
  }
  const isCondition = Boolean(step.held);
  const text = html(
    "span",
    classes("text", isCondition && "condition", !step.text && "muted"),
    highlighted(stepText(step)),
  );
  return [text, ...stepTags(step)];
}
