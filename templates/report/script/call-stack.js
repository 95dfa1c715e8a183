// The calls that are open at a step.
/** @import { TraceModel } from "./trace-model.js" */
import { fill, html } from "./dom.js";
import { fileName, positionText } from "./format.js";
import { button, list } from "./parts.js";
import { threadChip } from "./step-text.js";

export class CallStack {
  #model;
  #onPick;
  #hasThreads;
  #hasManyFiles;
  #body = html("section", { class: "scroller", tabindex: 0 });
  element = html("div", "pane state call-stack", this.#body);

  /**
   * @param {TraceModel} model
   * @param {(step: number) => void} onPick
   */
  constructor(model, onPick) {
    this.#model = model;
    this.#onPick = onPick;
    this.#hasThreads = model.steps.some((step) => step.thread);
    this.#hasManyFiles = new Set(model.steps.flatMap((step) => step.file ?? [])).size > 1;
  }

  /** @param {number} position */
  show(position) {
    const { thread = 0 } = this.#model.steps[position];
    fill(
      this.#body,
      html("h2", {}, "Call stack ", this.#hasThreads && threadChip(thread)),
      list("frames", this.#model.stack(position), (step) => this.#frame(step)),
    );
  }

  /** @param {number} position */
  #frame(position) {
    const { function: name, file, line } = this.#model.steps[position];
    const pick = () => {
      this.#onPick(position);
      // The list has been built anew, and the frame is at its top.
      this.#body.querySelector("button")?.focus();
    };
    const place = positionText(this.#hasManyFiles && file ? fileName(file) : null, line);
    return [
      button(name ?? "unknown function", pick, { class: "link" }),
      html("span", "position", place),
    ];
  }
}
