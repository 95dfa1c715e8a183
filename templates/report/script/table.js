// Tables that sort, and lists of results that also search and filter.
/** @import { Content } from "./dom.js" */
import { classes, fill, html } from "./dom.js";
import { countText, hasWords, numberText } from "./format.js";
import { choice, pager, searchBox } from "./parts.js";
import { remember } from "./route.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Content} cell
 * @property {(row: Row) => string | number | undefined} [key] What it sorts by.
 * @property {string} [kind] The class of its cells. A `number` sorts downwards first.
 */

/**
 * @template Row
 * @typedef {object} Filter
 * @property {string} name Its name in the URL.
 * @property {(row: Row) => string[]} values Those that a row has.
 * @property {boolean} [isOnlyForLinks] Its menu is shown only while it is in use.
 */

const FIRST_ROWS = 100;
const COLLATOR = new Intl.Collator("en", { numeric: true });

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {readonly Row[]} rows
 * @param {(column: Column<Row>) => HTMLElement} heading
 */
export function table(columns, rows, heading = plainHeading) {
  const body = html("tbody");
  const render = (/** @type {Row} */ row) =>
    html(
      "tr",
      {},
      ...columns.map((column) => html("td", { class: column.kind }, column.cell(row))),
    );
  const more = pager(body, rows, render, FIRST_ROWS);
  const head = html("thead", {}, html("tr", {}, columns.map(heading)));
  const frame = html("div", { class: "table", tabindex: 0 }, html("table", {}, head, body));
  return html("div", {}, frame, more);
}

/**
 * A table with a search box and filters, all of which are kept in the URL.
 * @template Row
 * @param {object} options
 * @param {string} options.noun
 * @param {readonly Row[]} options.rows
 * @param {Column<Row>[]} options.columns
 * @param {Filter<Row>[]} options.filters
 * @param {(row: Row) => (string | null | undefined)[]} options.texts What is searched.
 * @param {URLSearchParams} options.query
 */
export function browser({ noun, rows, columns, filters, texts, query }) {
  const [result, tally] = [html("div"), html("span", { class: "muted tally", role: "status" })];
  const change = (/** @type {string} */ name, /** @type {string} */ value) => {
    query.set(name, value);
    remember({ [name]: value });
    show();
  };
  const heading = (/** @type {Column<Row>} */ column) =>
    sortingHeading(column, query.get("sort"), (order) => {
      change("sort", order);
      result.querySelector("th[aria-sort]")?.querySelector("button")?.focus();
    });
  const show = () => {
    const isWanted = (/** @type {Row} */ row) => {
      const passes = (/** @type {Filter<Row>} */ { name, values }) =>
        !query.get(name) || values(row).includes(query.get(name) ?? "");
      return hasWords(texts(row), query.get("search") ?? "") && filters.every(passes);
    };
    const found = sortedRows(rows.filter(isWanted), columns, query.get("sort") ?? "");
    const part = found.length < rows.length ? `${numberText(found.length)} of ` : "";
    fill(tally, part, countText(rows.length, noun));
    const nothing = html("p", "empty", `No ${noun} matches.`);
    fill(result, found.length ? table(columns, found, heading) : nothing);
  };
  const offered = filters.filter((filter) => !filter.isOnlyForLinks || query.get(filter.name));
  const menus = offered.map(({ name, values }) => {
    const chosen = query.get(name);
    const all = new Set([...rows.flatMap(values), ...(chosen ? [chosen] : [])]);
    /** @type {[string, string][]} */
    const options = [...all].sort(COLLATOR.compare).map((value) => [value, value]);
    return choice(name, [["", `Any ${name}`], ...options], chosen, (value) => change(name, value));
  });
  const search = searchBox(`Search ${noun}s`, query.get("search"), (text) =>
    change("search", text),
  );
  show();
  return [html("div", "toolbar", search, menus, tally), result];
}

/** @param {{ title: string, kind?: string }} column */
function plainHeading({ title, kind }) {
  return html("th", { scope: "col", class: kind }, title);
}

/**
 * @param {{ title: string, kind?: string, key?: unknown }} column
 * @param {string | null} order A column's title, after a `-` if it sorts downwards.
 * @param {(order: string) => void} onSort
 */
function sortingHeading(column, order, onSort) {
  if (!column.key) return plainHeading(column);
  const [up, down] = [column.title, `-${column.title}`];
  const first = column.kind === "number" ? down : up;
  const next = order === up ? down : order === down ? up : first;
  const direction = (order === up && "ascending") || (order === down && "descending") || null;
  return html(
    "th",
    { scope: "col", class: classes(column.kind), "aria-sort": direction },
    html("button", { type: "button", onclick: () => onSort(next) }, column.title),
  );
}

/**
 * Rows without a value come last in both directions.
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {string} order
 */
function sortedRows(rows, columns, order) {
  const key = columns.find((column) => column.title === order.replace(/^-/, ""))?.key;
  const sign = order.startsWith("-") ? -1 : 1;
  if (!key) return rows;
  return rows.sort((one, other) => {
    const [a, b] = [key(one), key(other)];
    if (a === undefined || b === undefined)
      return Number(a === undefined) - Number(b === undefined);
    return sign * (typeof a === "number" ? a - Number(b) : COLLATOR.compare(a, String(b)));
  });
}
