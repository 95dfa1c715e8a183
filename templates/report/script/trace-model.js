// A trace as a tree of calls and repeated loop rounds, each of which is open or folded.
//
// A node is a step's position or, from `steps.length` on, a run of repeated rounds.
/** @import { Step } from "./types.js" */
import { entry, partitionPoint } from "./format.js";

/** @typedef {{ first: number, rounds: number }} Repeat */

export const NO_NODE = -1;
/** The first round and the last stay, and it takes two more to be worth a fold. */
const MIN_ROUNDS = 4;
const MAX_LOOP_NESTING = 8;

export class TraceModel {
  /** @type {Repeat[]} */
  repeats = [];
  /** Rises whenever something is opened or folded. */
  version = 0;
  /** The nodes that are open only because the current step is in them. @type {number[]} */
  #revealed = [];

  /**
   * @param {Step[]} steps
   * @param {number | null} cause The step of the changed line.
   * @param {number[]} inputSteps The steps that read the inputs of the failure.
   */
  constructor(steps, cause, inputSteps) {
    this.steps = steps;
    this.cause = cause;
    /** The steps whose rounds are never folded, in order. */
    this.keySteps = [...inputSteps, ...(cause === null ? [] : [cause])].sort((a, b) => a - b);
    /** For each step, the call that it is in. */
    this.callers = callersOf(steps);
    /** For each node, the call or the repeat that it is in. */
    this.parents = [...this.callers];
    for (const siblings of this.#frames()) this.#findRepeats(siblings, NO_NODE, 0);

    const repeatsAt = new Map(this.repeats.map((repeat, at) => [repeat.first, steps.length + at]));
    /** All nodes in the order of the trace, so each after its parent. */
    this.order = steps.flatMap((_, step) => {
      const repeat = repeatsAt.get(step);
      return repeat === undefined ? step : [repeat, step];
    });
    /** For each node, how many steps, hints and violations are below it. */
    this.inside = {
      steps: this.#sums(() => 1),
      hints: this.#sums((counted) => counted.hints?.length ?? 0),
    };
    this.violations = this.#sums((step) => Number(step.violation ?? false));
    this.isOpen = new Uint8Array(this.parents.length);
    /** For each node, the outermost folded node around it. */
    this.covers = new Int32Array(this.parents.length);
    this.foldAll();
  }

  /** Leaves open only the way to the hints, the changed line and the violation. */
  foldAll() {
    const { steps, violations, inside } = this;
    const hasGoal = steps.some((step) => step.essential || step.violation);
    const toCause = this.cause === null ? [] : this.#around(this.cause);
    this.#openWhere((node) => {
      if (violations[node] || toCause.includes(node)) return true;
      if (node >= steps.length) return false;
      return !hasGoal || Boolean(steps[node].essential || inside.hints[node]);
    });
  }

  openAll() {
    this.#openWhere(() => true);
  }

  /** @param {number} node */
  toggle(node) {
    this.isOpen[node] ^= 1;
    // What the reader opens stays open, and so does the way to it.
    const kept = this.isOpen[node] ? this.#around(node) : [node];
    this.#revealed = this.#revealed.filter((outer) => !kept.includes(outer));
    this.#changed();
  }

  /**
   * Opens the way to a node, and folds again what was opened for the one before.
   * @param {number} node
   */
  reveal(node) {
    const before = this.#revealed;
    for (const outer of before) this.isOpen[outer] = 0;
    this.#revealed = this.#around(node).filter((outer) => !this.isOpen[outer]);
    for (const outer of this.#revealed) this.isOpen[outer] = 1;
    if (before.join() !== this.#revealed.join()) this.#changed();
  }

  /**
   * The step, then the call that it is in, and so on outwards.
   * @param {number} step
   */
  stack(step) {
    const stack = [];
    for (let frame = step; frame !== NO_NODE; frame = this.callers[frame]) stack.push(frame);
    return stack;
  }

  /**
   * The step that a node is, or starts with.
   * @param {number} node
   */
  stepOf(node) {
    return this.repeatAt(node)?.first ?? node;
  }

  /**
   * @param {number} node
   * @returns {Repeat | undefined}
   */
  repeatAt(node) {
    return node < this.steps.length ? undefined : this.repeats[node - this.steps.length];
  }

  /** @param {number} node */
  #around(node) {
    const around = [];
    for (let outer = this.parents[node]; outer !== NO_NODE; outer = this.parents[outer])
      around.push(outer);
    return around;
  }

  /** @param {(node: number) => boolean} isWanted */
  #openWhere(isWanted) {
    for (const node of this.order) this.isOpen[node] = Number(isWanted(node));
    this.#revealed = [];
    this.#changed();
  }

  #changed() {
    const { covers, parents, isOpen } = this;
    for (const node of this.order) {
      const parent = parents[node];
      const outer = parent === NO_NODE ? NO_NODE : covers[parent];
      covers[node] = outer === NO_NODE && parent !== NO_NODE && !isOpen[parent] ? parent : outer;
    }
    this.version++;
  }

  /** @param {(step: Step) => number} weight */
  #sums(weight) {
    const sums = new Int32Array(this.parents.length);
    for (const node of [...this.order].reverse()) {
      const own = node < this.steps.length ? weight(this.steps[node]) : 0;
      if (this.parents[node] !== NO_NODE) sums[this.parents[node]] += sums[node] + own;
    }
    return sums;
  }

  /** The steps of each call, without those of the calls in it. */
  #frames() {
    /** @type {Map<number, number[]>} */
    const frames = new Map();
    this.steps.forEach((_, step) => entry(frames, this.frameOf(step), () => []).push(step));
    return frames.values();
  }

  /**
   * The call that a step is in or, for the outermost function of a thread, a negative number.
   * @param {number} step
   */
  frameOf(step) {
    const caller = this.callers[step];
    return caller === NO_NODE ? -1 - (this.steps[step].thread ?? 0) : caller;
  }

  /**
   * @param {number} first
   * @param {number} end
   */
  #hasKeyStep(first, end) {
    return this.keySteps[partitionPoint(this.keySteps, (step) => step < first)] < end;
  }

  /**
   * Within one call only a loop comes back to an operation, so this finds the loops of witnesses
   * that mark no loop heads, too.
   * @param {number[]} siblings
   * @param {number} parent The repeat that they are in.
   * @param {number} nesting
   */
  #findRepeats(siblings, parent, nesting) {
    if (siblings.length < MIN_ROUNDS || nesting > MAX_LOOP_NESTING) return;
    const visits = visitsByPosition(siblings.map((step) => this.steps[step]));
    for (let at = 0; at < siblings.length; at++) {
      const [all, rank] = visits.get(at) ?? [[], 0];
      if (all.length - rank < MIN_ROUNDS) continue;
      const starts = all.slice(rank);
      const last = starts[starts.length - 1];
      const outer = parent === NO_NODE ? this.callers[siblings[at]] : parent;
      const isPlain = (/** @type {number} */ round) =>
        round > 0 &&
        round < starts.length - 1 &&
        !this.#hasKeyStep(siblings[starts[round]], siblings[starts[round + 1]]);
      let fold = NO_NODE;
      for (let round = 0; round < starts.length - 1; round++) {
        if (!isPlain(round)) fold = NO_NODE;
        else if (fold === NO_NODE && isPlain(round + 1)) {
          fold =
            this.steps.length +
            this.repeats.push({ first: siblings[starts[round]], rounds: 0 }) -
            1;
          this.parents[fold] = outer;
        }
        const members = siblings.slice(starts[round], starts[round + 1]);
        if (fold !== NO_NODE) {
          this.repeats[fold - this.steps.length].rounds++;
          for (const step of members) this.parents[step] = fold;
        }
        this.#findRepeats(members.slice(1), fold === NO_NODE ? parent : fold, nesting + 1);
      }
      at = last;
    }
  }
}

/** @param {Step[]} steps */
function callersOf(steps) {
  /** @type {Map<number, number[]>} */
  const stacks = new Map();
  return steps.map((step, position) => {
    const stack = entry(stacks, step.thread ?? 0, () => []);
    while (stack.length && steps[stack[stack.length - 1]].depth >= step.depth) stack.pop();
    const caller = stack.at(-1) ?? NO_NODE;
    if (step.calls) stack.push(position);
    return caller;
  });
}

/**
 * For each visit of an operation, the positions of all its visits, and which of them it is. One
 * line can make several like steps in a row, which are one visit until a loop's head comes again.
 * @param {Step[]} steps
 */
function visitsByPosition(steps) {
  /** @type {Map<string, number[]>} */
  const byOperation = new Map();
  /** @type {Map<number, [number[], number]>} */
  const visits = new Map();
  let [previous, hasHead] = ["", false];
  steps.forEach((step, position) => {
    const key = `${step.line} ${step.branch === undefined} ${step.calls} ${step.file} ${step.text}`;
    if (step.line && (key !== previous || (step.loop_head && hasHead))) {
      hasHead = false;
      const all = entry(byOperation, key, () => []);
      visits.set(position, [all, all.push(position) - 1]);
    }
    previous = key;
    hasHead ||= Boolean(step.loop_head);
  });
  return visits;
}
