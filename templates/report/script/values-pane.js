// The variables and blocks at a step, each of which opens to its members or to what it points to.
/** @import { Memory, MemoryObject, Step, Write } from "./types.js" */
/** @import { Content } from "./dom.js" */
import { fill, html } from "./dom.js";
import { countText, entry, numberText, partitionPoint } from "./format.js";
import { code } from "./highlight.js";
import { icon } from "./icons.js";
import { aside, button, disclosure, list } from "./parts.js";
import { factText, stepTags, stepText, stepValues } from "./step-text.js";

/** A part of the memory, and an expression for it. @typedef {{ name: string, part: number }} Named */

/** A structure or an array of the running function starts open if it has no more members. */
const MAX_OPEN_MEMBERS = 8;
const MAX_PREVIEWED_MEMBERS = 8;
const MAX_SHOWN_CALLS = 20;

export class ValuesPane {
  #steps;
  #memory;
  #onPick;
  #position = 0;
  /** By the call that they belong to. @type {Map<number | null, MemoryObject[]>} */
  #objects = new Map();
  /** What the reader has opened or closed, by its part and its name. @type {Map<string, boolean>} */
  #chosen = new Map();
  #current = html("div", { class: "current-step", tabindex: 0 });
  #body = html("section", { class: "scroller", tabindex: 0, "aria-label": "Values" });
  element = html("div", "pane state memory", this.#current, this.#body);

  /**
   * @param {Step[]} steps
   * @param {Memory} memory
   * @param {(step: number) => void} onPick
   */
  constructor(steps, memory, onPick) {
    this.#steps = steps;
    this.#memory = memory;
    this.#onPick = onPick;
    for (const object of memory.objects) entry(this.#objects, object.call, () => []).push(object);
  }

  /** @param {number} position */
  show(position) {
    this.#position = position;
    const step = this.#steps[position];
    const values = [stepValues(step), ...(step.reads ?? []).map(factText)].filter(Boolean);
    fill(
      this.#current,
      code(stepText(step)),
      stepTags(step),
      values.length > 0 && html("span", "values", values.join(", ")),
      step.hints?.map((hint) => html("span", `hint ${step.violation ? "red" : "blue"}`, hint)),
    );
    const groups = [
      ...this.#openCalls().map((call, depth) =>
        this.#group(
          `In ${this.#memory.calls[call].function || "this thread"}`,
          this.#alive(call),
          depth === 0,
        ),
      ),
      ...this.#lasting(),
    ].filter(Boolean);
    fill(this.#body, groups.length ? groups : aside("No value is known at this step."));
  }

  /** Innermost first. A step that enters a function already has its parameters. */
  #openCalls() {
    const steps = this.#steps;
    const own = steps.findLast((step, at) => at <= this.#position && step.call !== undefined)?.call;
    const next = steps[this.#position].calls ? steps.at(this.#position + 1)?.call : undefined;
    const isEntered = next !== undefined && this.#memory.calls[next].caller === (own ?? null);
    /** @type {number[]} */
    const calls = [];
    let call = (isEntered ? next : own) ?? null;
    for (; call !== null && calls.length < MAX_SHOWN_CALLS; call = this.#memory.calls[call].caller)
      calls.push(call);
    return calls;
  }

  /** @param {number | null} call */
  #alive(call) {
    const all = this.#objects.get(call) ?? [];
    const born = all.slice(
      0,
      partitionPoint(all, (object) => object.from <= this.#position),
    );
    return born.filter((object) => object.until > this.#position && this.#isKnown(object.part));
  }

  /** Globals that the trace has not written, and blocks, are there on request. */
  #lasting() {
    const lasting = this.#alive(null);
    const globals = lasting.filter((object) => object.kind === "global");
    const isWritten = (/** @type {MemoryObject} */ { part, from }) =>
      from > 0 || this.#some(part, (write) => write.row > 0);
    const few = globals.length <= MAX_OPEN_MEMBERS;
    const folded = (/** @type {string} */ noun, /** @type {MemoryObject[]} */ objects) =>
      objects.length > 0 &&
      disclosure(countText(objects.length, noun), () => this.#list(objects, false));
    return [
      this.#group("Globals", few ? globals : globals.filter(isWritten), false),
      folded("unchanged global", few ? [] : globals.filter((object) => !isWritten(object))),
      folded(
        "block",
        lasting.filter((object) => object.kind === "block"),
      ),
    ];
  }

  /**
   * @param {string} title
   * @param {MemoryObject[]} objects
   * @param {boolean} startsOpen
   */
  #group(title, objects, startsOpen) {
    const isHidden = (/** @type {MemoryObject} */ object, /** @type {number} */ at) =>
      object.kind === "local" && objects.findLastIndex(({ name }) => name === object.name) > at;
    const named = objects.map((object, at) =>
      isHidden(object, at) ? { ...object, name: `${object.name} (outer)` } : object,
    );
    return (
      objects.length > 0 && html("div", {}, html("h2", {}, title), this.#list(named, startsOpen))
    );
  }

  /**
   * @param {Named[]} items
   * @param {boolean} startsOpen
   * @returns {HTMLElement}
   */
  #list(items, startsOpen) {
    return list("variables", items, (item) => this.#item(item, startsOpen), 64);
  }

  /**
   * @param {Named} item
   * @param {boolean} startsOpen
   * @returns {Content}
   */
  #item({ name, part }, startsOpen) {
    const members = this.#members({ name, part });
    const [key, inner] = [`${part} ${name}`, html("div")];
    const setOpen = (/** @type {boolean} */ isOpen) => {
      twist.setAttribute("aria-expanded", String(isOpen));
      fill(inner, isOpen && this.#list(members, false));
    };
    const onclick = () => {
      this.#chosen.set(key, inner.childElementCount === 0);
      setOpen(inner.childElementCount === 0);
    };
    const twist = members.length
      ? html(
          "button",
          { type: "button", class: "twist", "aria-label": `Members of ${name}`, onclick },
          icon("next"),
        )
      : html("span", "twist");
    const row = html("div", "variable", twist, this.#valueOf(name, part));
    const isSmall = members.length <= MAX_OPEN_MEMBERS;
    if (members.length) setOpen(this.#chosen.get(key) ?? (startsOpen && isSmall));
    return [row, inner];
  }

  /**
   * @param {string} name
   * @param {number} part
   */
  #valueOf(name, part) {
    const [before, latest] = this.#latestWrites(part);
    const text = code(factText({ name, value: this.#preview(part, 0) }));
    if (!latest?.value) return [text];
    const isChanged = latest.row === this.#position && latest.value !== before?.value;
    const pick = () => {
      this.#onPick(latest.row);
      this.#body.focus();
    };
    const origin = isChanged
      ? html("strong", {}, before?.value ? `was ${before.value}` : "new")
      : button(`step ${numberText(latest.row + 1)}`, pick, { class: "link" });
    return [
      isChanged ? html("mark", "amber", text) : text,
      latest.is_input &&
        html("span", { class: "tag", title: "The verifier chose this value" }, "input"),
      html("span", "position", origin),
    ];
  }

  /**
   * @param {number} part
   * @param {number} depth
   * @returns {string}
   */
  #preview(part, depth) {
    const { members } = this.#memory.parts[part];
    if (!members) return this.#latestWrites(part)[1]?.value ?? "?";
    if (depth > 1) return "{…}";
    const shown = members.slice(0, MAX_PREVIEWED_MEMBERS).map((inner, position) => {
      const member = this.#memberOf(inner);
      const label = typeof member === "string" ? member : `[${member}]`;
      return (member === position ? "" : `${label} = `) + this.#preview(inner, depth + 1);
    });
    return `{${shown.join(", ")}${members.length > shown.length ? ", …" : ""}}`;
  }

  /**
   * The members of a structure or an array, or what a pointer points to.
   * @param {Named} item
   * @returns {Named[]}
   */
  #members({ name, part }) {
    const { parts } = this.#memory;
    const operand = name.startsWith("*") ? `(${name})` : name;
    const named = (/** @type {number[]} */ members, /** @type {string} */ dot, first = 0) =>
      members.flatMap((inner) => {
        const member = this.#memberOf(inner);
        if (typeof member === "string") return { name: operand + dot + member, part: inner };
        return member < first ? [] : { name: `${operand}[${member - first}]`, part: inner };
      });
    const own = parts[part].members;
    if (own) return named(own, ".");
    const target = this.#latestWrites(part)[1]?.target;
    if (target === undefined || !this.#isKnown(target)) return [];
    const { parent, members } = parts[target];
    if (members && typeof this.#memberOf(members[0]) === "string") return named(members, "->");
    if (typeof parent?.[1] === "number")
      return named(parts[parent[0]].members ?? [], "", parent[1]);
    return [{ name: `*${name}`, part: target }];
  }

  /** @param {number} part */
  #memberOf(part) {
    return this.#memory.parts[part].parent?.[1] ?? "";
  }

  /**
   * The write before the latest, and the latest.
   * @param {number} part
   * @returns {(Write | undefined)[]}
   */
  #latestWrites(part) {
    const { writes = [] } = this.#memory.parts[part];
    const count = partitionPoint(writes, (write) => write.row <= this.#position);
    return [writes[count - 2], writes[count - 1]];
  }

  /** @param {number} part */
  #isKnown(part) {
    return this.#some(part, () => true);
  }

  /**
   * Whether the latest write to any scalar in the part passes the `test`.
   * @param {number} part
   * @param {(write: Write) => boolean} test
   * @returns {boolean}
   */
  #some(part, test) {
    const { members } = this.#memory.parts[part];
    if (members) return members.some((inner) => this.#some(inner, test));
    const latest = this.#latestWrites(part)[1];
    return latest !== undefined && test(latest);
  }
}
