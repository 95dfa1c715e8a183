// What a verdict is about, and what this run did to that.
/** @import { ScopeRow, Task } from "./types.js" */
import { html } from "./dom.js";
import { capitalized } from "./format.js";
import { withCode } from "./highlight.js";
import { aside, callout, permalink, section } from "./parts.js";
import { table } from "./table.js";

/** @param {Task} task */
export function scopeChanges({ weaker, edited, stronger }) {
  const note = (/** @type {string} */ title, /** @type {string} */ clause) => [
    html("strong", {}, `${title}. `),
    withCode(`It ${clause}.`),
  ];
  return [
    weaker && callout("amber", "alert", ...note("Weaker", weaker)),
    edited && callout("blue", "info", ...note("Edited", edited)),
    stronger && callout("green", "check", ...note("Stronger", stronger)),
  ];
}

/** @param {Task} task */
export function scopeSection({ scope, has_old_scope: isOld }) {
  /** @type {import("./table.js").Column<ScopeRow>[]} */
  const columns = [
    { title: "Kind", cell: (row) => capitalized(row.label), kind: "unbroken" },
    {
      title: "What",
      cell: ({ text, place }) => [text, place && html("small", {}, permalink(...place, !isOld))],
      kind: "wide",
    },
  ];
  const remark =
    isOld &&
    aside(
      "This run has no verdict for the task. These lines are those of the last run that had one.",
    );
  return (
    scope.length > 0 &&
    section(isOld ? "The baseline’s scope" : "Scope", null, remark, table(columns, scope))
  );
}
