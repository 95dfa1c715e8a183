// Small pieces that many views use.
/** @import { Attributes, Content } from "./dom.js" */
/** @import { View } from "./types.js" */
/** @import { IconName } from "./icons.js" */
import { report } from "./data.js";
import { classes, html } from "./dom.js";
import { numberText, positionText, shortPath } from "./format.js";
import { icon } from "./icons.js";

/**
 * @param {string} tone
 * @param {IconName} symbol
 * @param {string} text
 */
export function badge(tone, symbol, text) {
  return html("span", `badge ${tone}`, icon(symbol), text);
}

/**
 * @param {string} tone
 * @param {IconName} symbol
 * @param {Content[]} content
 */
export function callout(tone, symbol, ...content) {
  return html("div", `callout ${tone}`, icon(symbol), html("div", {}, ...content));
}

/** @param {Content[]} content */
export function aside(...content) {
  return html("p", "muted", ...content);
}

/**
 * @param {string} title
 * @param {number | null} count
 * @param {Content[]} content
 */
export function section(title, count, ...content) {
  const number = count !== null && [" ", html("span", "count", numberText(count))];
  return html("section", "section", html("h2", {}, title, number), ...content);
}

/**
 * A view that scrolls as a whole.
 * @param {string} title
 * @param {Content[]} content
 * @returns {View}
 */
export function pageView(title, ...content) {
  return { title, element: html("div", "page", html("h1", {}, title), ...content) };
}

/**
 * @param {string} target
 * @param {Content[]} content
 */
export function link(target, ...content) {
  return html("a", { href: target }, ...content);
}

/**
 * A link out of the page, or plain text if the address is not a web address.
 * @param {string} address
 * @param {string} text
 */
export function webLink(address, text) {
  if (!/^https?:\/\//i.test(address)) return html("span", {}, text);
  return html("a", { href: address, target: "_blank", rel: "noreferrer" }, text, icon("outside"));
}

/**
 * A position, linked to the repository's web view if there is one.
 * @param {string | null | undefined} file
 * @param {number | null | undefined} line
 * @param {boolean} isCurrent The line is one of this commit.
 */
export function permalink(file, line, isCurrent = true) {
  const text = positionText(file && shortPath(file), line);
  const attributes = { class: "position", title: file };
  const parts = file?.split("/");
  const isInRepository = parts?.every((part) => !/^(\.\.|<.*|.:|)$/.test(part));
  if (!report.link_base || !parts || !isInRepository || !isCurrent)
    return html("span", attributes, text);
  const path = parts.map(encodeURIComponent).join("/");
  return html("span", attributes, webLink(`${report.link_base}/${path}#L${line ?? 1}`, text));
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {Attributes} attributes
 */
export function button(text, action, attributes = {}) {
  return html("button", { type: "button", class: "button", onclick: action, ...attributes }, text);
}

/**
 * @param {IconName} symbol
 * @param {string} label
 * @param {() => void} action
 */
export function iconButton(symbol, label, action) {
  const attributes = { type: "button", class: "button square", title: label, "aria-label": label };
  return html("button", { ...attributes, onclick: action }, icon(symbol));
}

/**
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string | null} chosen
 * @param {(value: string) => void} onChange
 */
export function choice(label, options, chosen, onChange) {
  const select = html(
    "select",
    { "aria-label": label },
    options.map(([value, text]) => {
      const option = html("option", { selected: value === chosen }, text);
      return Object.assign(option, { value });
    }),
  );
  select.addEventListener("change", () => onChange(select.value));
  return select;
}

/**
 * @param {string} label
 * @param {string | null} value
 * @param {(value: string) => void} onChange
 */
export function searchBox(label, value, onChange) {
  const input = html("input", { type: "search", placeholder: label, "aria-label": label, value });
  input.addEventListener("input", () => onChange(input.value));
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    // The search stays, and the page's keys work again.
    event.preventDefault();
    input.closest("main")?.focus({ preventScroll: true });
  });
  return input;
}

/**
 * Terms with their descriptions. Those without one are left out.
 * @param {[string, Content][]} pairs
 */
export function definitions(pairs) {
  const given = pairs.filter(([, value]) => value && !(Array.isArray(value) && value.length === 0));
  const rows = given.map(([term, content]) => [html("dt", {}, term), html("dd", {}, content)]);
  return html("dl", "definitions", rows);
}

/**
 * Content that is built only once it is opened.
 * @param {Content} summary
 * @param {() => Content} content
 */
export function disclosure(summary, content) {
  const details = html("details", {}, html("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(html("div", {}, content())), {
    once: true,
  });
  return details;
}

/** @param {string} text */
export function textBlock(text) {
  return html("pre", { class: "block", tabindex: 0 }, text);
}

/**
 * Puts the first few items into `container`, and returns a button that adds more.
 * @template Item
 * @param {HTMLElement} container
 * @param {readonly Item[]} items
 * @param {(item: Item) => Node} render
 * @param {number} first
 */
export function pager(container, items, render, first) {
  let shown = 0;
  const show = (/** @type {number} */ count) => {
    container.append(...items.slice(shown, shown + count).map((item) => render(item)));
    shown += count;
    more.textContent = `Show more (${numberText(items.length - shown)} left)`;
    if (shown >= items.length) more.remove();
  };
  const more = button("", () => show(Math.max(shown, 100)), { class: "button more" });
  show(first);
  return shown < items.length && more;
}

/**
 * @template Item
 * @param {string} kind The list's class.
 * @param {readonly Item[]} items
 * @param {(item: Item) => Content} render
 */
export function list(kind, items, render, first = 50) {
  const element = html("ul", classes("list", kind));
  const more = pager(element, items, (item) => html("li", {}, render(item)), first);
  return html("div", {}, items.length > 0 && element, more);
}

/** @param {[swatch: string | Node, text: string][]} items */
export function legend(items) {
  const swatch = (/** @type {string | Node} */ key) =>
    typeof key === "string" ? html("span", `swatch ${key}`) : key;
  return html(
    "ul",
    "legend",
    items.map(([look, text]) => html("li", {}, swatch(look), text)),
  );
}
