// What a verdict is about, and what this run did to that.
/** @import { ScopeRow, Task } from "./types.js" */
import { html } from "./dom.js";
import { capitalized } from "./format.js";
import { withCode } from "./highlight.js";
import { callout, permalink, section } from "./parts.js";
import { table } from "./table.js";

/** @param {Task} task */
export function scopeChanges({ weaker, edited, stronger }) {
  const note = (/** @type {string} */ title, /** @type {string} */ clause) => [
    html("strong", {}, `${title}. `),
    withCode(`It ${clause}.`),
  ];
  return [
    weaker && callout("amber", "alert", ...note("Weaker", weaker)),
    edited && callout("grey", "info", ...note("Other conditions", edited)),
    stronger && callout("green", "check", ...note("Stronger", stronger)),
  ];
}

/** @param {Task} task */
export function scopeSection({ scope }) {
  /** @type {import("./table.js").Column<ScopeRow>[]} */
  const columns = [
    { title: "Kind", cell: (row) => capitalized(row.label), kind: "unbroken" },
    { title: "What", cell: (row) => row.text, kind: "wide" },
    { title: "Where", cell: (row) => row.place && permalink(...row.place) },
  ];
  return scope.length > 0 && section("Scope", null, table(columns, scope));
}
