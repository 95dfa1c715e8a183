// The frame of a trace, a proof or the coverage: a heading over two panes that fill the window.
/** @import { Content } from "./dom.js" */
import { fill, html } from "./dom.js";
import { numberText } from "./format.js";
import { remember } from "./route.js";

/**
 * @typedef {object} Tab
 * @property {string} name Its name in the URL.
 * @property {Content} title
 * @property {() => HTMLElement} panel Called each time that the tab is opened.
 * @property {() => void} [onShown]
 */

/**
 * @param {Content} heading
 * @param {HTMLElement} left
 * @param {Content} right
 * @param {Content} footer
 */
export function workbench(heading, left, right, footer = null) {
  const panes = html("div", "panes", left, html("div", "column", right));
  return html("div", "workbench", html("header", {}, heading), panes, footer);
}

export class Tabs {
  #tabs;
  #buttons;
  #body = html("div", { class: "panel", role: "tabpanel" });

  /**
   * @param {Tab[]} tabs
   * @param {string | null} chosen
   * @param {Content} actions
   */
  constructor(tabs, chosen, actions = null) {
    this.#tabs = tabs;
    this.current = tabs.find((tab) => tab.name === chosen) ?? tabs[0];
    this.#buttons = tabs.map((tab) =>
      html(
        "button",
        { type: "button", role: "tab", onclick: () => this.open(tab.name) },
        tab.title,
      ),
    );
    const head = html(
      "div",
      "pane-head",
      html("div", { class: "tabs", role: "tablist" }, this.#buttons),
      actions,
    );
    this.element = html("div", "pane", head, this.#body);
  }

  /** @param {string} name */
  open(name) {
    this.current = this.#tabs.find((tab) => tab.name === name) ?? this.#tabs[0];
    remember({ view: this.current.name });
    this.show();
  }

  show() {
    this.#buttons.forEach((button, position) => {
      button.setAttribute("aria-selected", String(this.#tabs[position] === this.current));
    });
    this.element.dataset.tab = this.current.name;
    fill(this.#body, this.current.panel());
    this.current.onShown?.();
  }
}

/**
 * A panel of running text.
 * @param {Content[]} content
 */
export function prose(...content) {
  return html("div", { class: "scroller flow prose", tabindex: 0 }, ...content);
}

/**
 * A tab's title with a number.
 * @param {string} title
 * @param {number} count
 */
export function counted(title, count) {
  return [title, " ", html("span", "count", numberText(count))];
}
