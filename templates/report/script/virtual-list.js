// A scrolling list that builds only the rows in sight.
/** @import { Attributes } from "./dom.js" */
import { html } from "./dom.js";
import { clamp } from "./format.js";

/** In pixels, as `--row` in the styles. */
const ROW_HEIGHT = 22;
const SPARE_ROWS = 15;
const ROWS_ABOVE = 5;
/** A shorter list is built whole, so that the browser's own search finds everything in it. */
const MAX_WHOLE_LIST = 300;

export class VirtualList {
  #count = 0;
  #render;
  /** @type {Map<number, HTMLElement>} */
  #built = new Map();
  /** As large as all rows together. */
  sheet = html("div", { class: "sheet", role: "none" });

  /**
   * @param {Attributes} attributes
   * @param {(row: number) => HTMLElement} render
   */
  constructor(attributes, render) {
    this.#render = render;
    this.element = html("div", { tabindex: 0, ...attributes }, this.sheet);
    this.element.classList.add("scroller");
    this.element.addEventListener("scroll", () => this.#draw(), { passive: true });
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /**
   * @param {number} count
   * @param {number} shown A row to bring into sight, or -1.
   * @param {number[]} changed The rows to build anew; by default all.
   */
  update(count, shown, changed = [...this.#built.keys()]) {
    this.#count = count;
    this.sheet.style.height = `${count * ROW_HEIGHT}px`;
    if (shown >= 0) keepInSight(this.element, shown * ROW_HEIGHT, ROW_HEIGHT);
    this.#draw(changed);
  }

  /** @param {number} row It gets a few rows above it. */
  scrollToTop(row) {
    this.element.scrollTop = (row - ROWS_ABOVE) * ROW_HEIGHT;
    this.#draw();
  }

  /** @param {number[]} changed */
  #draw(changed = []) {
    const { scrollTop, clientHeight } = this.element;
    const spare = this.#count <= MAX_WHOLE_LIST ? this.#count : SPARE_ROWS;
    const first = clamp(Math.floor(scrollTop / ROW_HEIGHT) - spare, 0, this.#count);
    const end = clamp(Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + spare, 0, this.#count);
    for (const [row, element] of this.#built) {
      if (row >= first && row < end && !changed.includes(row)) continue;
      element.remove();
      this.#built.delete(row);
    }
    /** @type {HTMLElement | null} */
    let following = null;
    for (let row = end - 1; row >= first; row--) {
      following = this.#built.get(row) ?? this.sheet.insertBefore(this.#build(row), following);
      this.#built.set(row, following);
    }
  }

  /**
   * A row has a place of its own, so that scrolling lays out only those that come into sight.
   * @param {number} row
   */
  #build(row) {
    const element = this.#render(row);
    element.style.top = `${row * ROW_HEIGHT}px`;
    return element;
  }
}

/**
 * Scrolls a little to something that is near, and to the middle for something far away.
 * @param {HTMLElement} scroller
 * @param {number} top
 * @param {number} height
 */
export function keepInSight(scroller, top, height) {
  const { scrollTop, clientHeight } = scroller;
  const margin = Math.min(3 * ROW_HEIGHT, clientHeight / 4);
  const nearest = clamp(scrollTop, top + height + margin - clientHeight, top - margin);
  const isFar = Math.abs(nearest - scrollTop) > 2 * margin;
  scroller.scrollTop = isFar ? top - clientHeight / 2 : nearest;
}
