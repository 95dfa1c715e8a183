// The lists beside a proof's source: its conditions, its invariants and its blind spots.
/** @import { Invariant, Proof, ProofData } from "./types.js" */
/** @import { Content } from "./dom.js" */
import { html } from "./dom.js";
import { countText, fileName, positionText } from "./format.js";
import { code } from "./highlight.js";
import { aside, badge, button, callout, list, section } from "./parts.js";

/** @typedef {{ file?: string, line?: number }} Place */

export class ProofPanels {
  /** Only what names this variable is listed. */
  variable = "";
  isOneWayOnly = false;
  #proof;
  #data;
  #onPick;

  /**
   * @param {Proof} proof
   * @param {ProofData} data
   * @param {((file: string, line: number) => void) | null} onPick Null if there is no source to show.
   */
  constructor(proof, data, onPick) {
    this.#proof = proof;
    this.#data = data;
    this.#onPick = onPick;
  }

  /**
   * Whether C text names the variable. `i` is not in `if (size)`.
   * @param {string} text
   */
  mentions(text) {
    const escaped = this.variable.trim().replace(/\W/g, "\\$&");
    return !escaped || new RegExp(`(?<![\\w$])${escaped}(?![\\w$])`).test(text);
  }

  conditions() {
    const all = this.#data.lines.flatMap((line) =>
      line.condition ? { ...line, ...line.condition } : [],
    );
    const shown = all.filter(
      (condition) => this.mentions(condition.text) && (condition.is_one_way || !this.isOneWayOnly),
    );
    if (all.length === 0) return aside("The witness does not say which branches were explored.");
    if (shown.length === 0) return aside("No condition matches.");
    return list(
      "entries",
      shown,
      (condition) => {
        const ways = condition.is_one_way
          ? badge("amber", "next", "one way")
          : badge("green plain", "check", "both ways");
        return this.#entry(condition, code(condition.text), ways);
      },
      200,
    );
  }

  invariants() {
    const { invariants, annotations, scopes } = this.#data;
    const placed = invariants.filter((invariant) => this.mentions(invariant.text));
    const gathered = scopes.filter((scope) =>
      [...scope.common, ...scope.alternatives].some((text) => this.mentions(text)),
    );
    const terms = (/** @type {string[]} */ texts, /** @type {string} */ kind) =>
      list(`terms ${kind}`, texts, code, 20);
    const cards = list("stack", gathered, ({ name, common, alternatives }) =>
      html(
        "div",
        "card flow scope",
        html("h3", {}, name ? ["In ", html("code", {}, name)] : "Without a scope"),
        common.length > 0 && [aside("Wherever it has an invariant:"), terms(common, "all")],
        alternatives.length > 0 && [
          aside(common.length ? "And one of:" : "One of:"),
          terms(alternatives, "any"),
        ],
      ),
    );
    const none = aside(
      invariants.length ? "No invariant matches." : "The proof states no invariant.",
    );
    return [
      this.#changes(),
      placed.length === 0 && none,
      gathered.length > 0 && section("By scope", null, cards),
      placed.length > 0 &&
        section(
          "By line",
          placed.length,
          list("entries", placed, (invariant) => this.#entry(invariant, code(invariant.text))),
        ),
      annotations.length > 0 &&
        section(
          "Other annotations",
          annotations.length,
          list("entries", annotations, (other) => this.#entry(other, code(other.text))),
        ),
    ];
  }

  blindSpots() {
    const { gaps, tells_gaps: tellsGaps, lines, lacks } = this.#data;
    const oneWay = lines.filter((line) => line.condition?.is_one_way).length;
    const entries = list("entries", gaps, (gap) => {
      const what = gap.is_whole_function ? "All of " : `${countText(gap.lines.length, "line")} in `;
      return this.#entry({ file: gap.file, line: gap.lines[0] }, [
        what,
        html("code", {}, gap.function),
      ]);
    });
    const explanation =
      "The proof says nothing of this code. It may be dead, or the harness may not lead there.";
    return [
      gaps.length > 0 && section("Never reached", gaps.length, aside(explanation), entries),
      tellsGaps &&
        gaps.length === 0 &&
        callout("green", "check", "No code was found that the proof leaves out."),
      !tellsGaps &&
        callout(
          "grey",
          "info",
          "To tell which code is never reached takes a witness with branches, and the sources.",
        ),
      oneWay > 0 &&
        aside(`${countText(oneWay, "condition")} went only one way; the first tab lists them.`),
      lacks.length > 0 && aside(`The witness lacks ${lacks.join(", ")}.`),
    ];
  }

  #changes() {
    const { is_compared: isCompared, added, removed, invariants: kept } = this.#proof;
    if (!isCompared) return null;
    const change = (/** @type {Invariant} */ invariant, /** @type {Node} */ sign) =>
      this.mentions(invariant.text)
        ? [
            [
              sign,
              code(invariant.text),
              invariant.scope && html("span", "position", invariant.scope),
            ],
          ]
        : [];
    const changes = [
      ...added.flatMap((invariant) => change(invariant, badge("green", "plus", "added"))),
      ...removed.flatMap((invariant) => change(invariant, badge("red", "minus", "removed"))),
    ];
    const isSample = this.#data.invariants.length > kept.length;
    return section(
      "Against the baseline",
      null,
      list("entries", changes, (parts) => parts),
      added.length + removed.length === 0 && aside("The invariants are the same."),
      isSample &&
        aside(
          `Only the ${countText(kept.length, "invariant")} that a snapshot keeps are compared.`,
        ),
    );
  }

  /**
   * @param {Place} place
   * @param {Content} text
   * @param {Content} remark
   */
  #entry({ file = "", line }, text, remark = null) {
    const hasManyFiles = this.#data.files.length > 1;
    const name = positionText(hasManyFiles ? fileName(file) : null, line);
    const onPick = this.#onPick;
    const place =
      line && onPick
        ? button(name, () => onPick(file, line), { class: "link place" })
        : html("span", "place muted", name || "anywhere");
    return [place, html("span", "grow", text), html("span", {}, remark)];
  }
}
