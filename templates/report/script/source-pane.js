// One source file, highlighted and marked line by line.
/** @import { Content } from "./dom.js" */
import { hasChunk, loadChunk } from "./data.js";
import { classes, fill, html } from "./dom.js";
import { entry, partitionPoint, shortPath } from "./format.js";
import { MAX_LINE_LENGTH, highlighted, openComments } from "./highlight.js";
import { choice, legend, permalink } from "./parts.js";
import { VirtualList } from "./virtual-list.js";

/**
 * @typedef {object} LineMark
 * @property {string} kind The line's classes.
 * @property {string} sign Stands in the gutter, so that colour never speaks alone.
 * @property {string} meaning
 * @property {Content} [note] Stands after the code.
 */

/**
 * @typedef {object} SourceOptions
 * @property {string[]} files Those whose text in the page is what the verifier saw.
 * @property {string[]} [staleFiles]
 * @property {boolean} [isFromEarlierRun]
 * @property {{ file?: string | null, line?: number | null, text?: string | null }[]} [quotes]
 *   Lines to show where a file's text is missing. The first for a line counts.
 * @property {(file: string, line: number) => LineMark | undefined} mark
 * @property {(file: string, line: number) => void} [onPick] Called for a click on a line.
 * @property {(file: string) => void} [onFile] Called for a choice in the menu of files.
 * @property {(name: string) => (() => void) | undefined} [definitionOf] What goes to a definition.
 * @property {Content} [footer]
 */

/** @typedef {{ numbers: number[], texts: string[], comments: boolean[], width: number }} Listing */

/** The gutter, and room for a note. */
const EXTRA_COLUMNS = 12;

export class SourcePane {
  #options;
  /** @type {Map<string, Promise<Listing>>} */
  #listings = new Map();
  /** @type {Map<string, Map<number, string>>} */
  #quotes = new Map();
  #shown = { file: "", listing: listingOf([], []), row: -1 };
  #wanted = { file: "", line: 0 };
  #title = html("div", "title");
  #notice = html("p", "notice");
  #lines = new VirtualList({ class: "source", role: "group", "aria-label": "Source" }, (row) =>
    this.#line(row),
  );

  /** @param {SourceOptions} options */
  constructor(options) {
    this.#options = options;
    for (const { file, line, text } of options.quotes ?? []) {
      if (!line) continue;
      const lines = entry(this.#quotes, file ?? "", () => new Map());
      if (!lines.get(line)) lines.set(line, text ?? "");
    }
    const files = [...new Set([...options.files, ...this.#quotes.keys()])].sort();
    this.menu = choice(
      "File",
      files.map((file) => [file, shortPath(file) || "The program"]),
      null,
      (file) => {
        options.onFile?.(file);
        this.show(file, 0);
        // A menu that keeps the focus would keep the keys too.
        this.menu.blur();
      },
    );
    const head = html("div", "pane-head", this.#title, files.length > 1 && this.menu);
    this.element = html(
      "div",
      "pane source-pane",
      head,
      this.#notice,
      this.#lines.element,
      options.footer,
    );
  }

  /**
   * @param {string} file
   * @param {number} line The current one, or 0 for none.
   * @param {boolean} isStart What follows the line matters more than what leads to it.
   */
  async show(file, line, isStart = false) {
    const wanted = (this.#wanted = { file, line });
    const listing = await entry(this.#listings, file, () => this.#load(file));
    if (wanted !== this.#wanted) return;
    const row = line ? partitionPoint(listing.numbers, (number) => number < line) : -1;
    const before = this.#shown;
    this.#shown = { file, listing, row };
    this.menu.value = file;
    fill(this.#title, permalink(file, line, !this.#options.isFromEarlierRun));
    fill(this.#notice, !this.#hasText(file) && this.#whyQuoted(file, listing));
    this.#lines.sheet.style.minWidth = `${listing.width + EXTRA_COLUMNS}ch`;
    if (listing === before.listing)
      this.#lines.update(listing.numbers.length, row, [before.row, row]);
    else this.#lines.update(listing.numbers.length, Math.max(0, row));
    if (isStart && row >= 0) this.#lines.scrollToTop(row);
  }

  /** Shows the marks as they are now. */
  refresh() {
    this.#lines.update(this.#shown.listing.numbers.length, -1);
  }

  /** @param {string} file */
  #hasText(file) {
    return this.#options.files.includes(file) && hasChunk(`source/${file}`);
  }

  /**
   * @param {string} file
   * @param {Listing} listing
   */
  #whyQuoted(file, listing) {
    if (this.#options.isFromEarlierRun) return "These lines are as they were in the earlier run.";
    const why = this.#options.staleFiles?.includes(file)
      ? "The file in the checkout is not the one that was verified."
      : "The text of this file is not in the report.";
    return listing.texts.some(Boolean) ? `${why} These lines are quoted from the results.` : why;
  }

  /** @param {string} file */
  async #load(file) {
    if (!this.#hasText(file)) {
      const lines = [...(this.#quotes.get(file) ?? [])].sort((a, b) => a[0] - b[0]);
      return listingOf(
        lines.map((line) => line[0]),
        lines.map((line) => line[1]),
      );
    }
    /** @type {string} */
    const text = await loadChunk(`source/${file}`);
    const texts = text.replace(/\r?\n$/, "").split(/\r?\n/);
    return {
      ...listingOf(
        texts.map((_, row) => row + 1),
        texts,
      ),
      comments: openComments(texts),
    };
  }

  /** @param {number} row */
  #line(row) {
    const { file, listing } = this.#shown;
    const { onPick } = this.#options;
    const line = listing.numbers[row];
    const mark = this.#options.mark(file, line);
    const isAfterGap = row > 0 && listing.numbers[row - 1] < line - 1;
    const kind = classes("line", mark?.kind, isAfterGap && "after-gap");
    // A click that ends a selection of text is not a choice of a line.
    const pick = () => getSelection()?.isCollapsed && onPick?.(file, line);
    return html(
      "div",
      { class: kind, "data-line": line, "aria-current": line === this.#wanted.line, onclick: pick },
      html(
        "span",
        { class: "gutter", title: mark?.meaning },
        html("span", {}, line),
        html("span", "sign", mark?.sign),
      ),
      html(
        "span",
        "text",
        highlighted(listing.texts[row], listing.comments[row], this.#options.definitionOf),
      ),
      mark?.note && html("span", "note", mark.note),
    );
  }
}

/**
 * @param {number[]} numbers
 * @param {string[]} texts
 * @returns {Listing}
 */
function listingOf(numbers, texts) {
  const width = texts.reduce((most, text) => Math.max(most, text.length), 0);
  return { numbers, texts, comments: [], width: Math.min(width, MAX_LINE_LENGTH) };
}

/**
 * A key for a line of a file.
 * @param {{ file?: string | null, line?: number | null }} place
 */
export function lineKey({ file, line }) {
  return `${line}:${file ?? ""}`;
}

/** @param {LineMark[]} marks */
export function marksLegend(marks) {
  const keys = marks.map(
    ({ kind, sign, meaning }) =>
      /** @type {[Node, string]} */ ([html("span", `swatch ${kind}`, sign), meaning]),
  );
  return html("div", "pane-foot", legend(keys));
}
