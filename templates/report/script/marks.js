// The marks file's entries, and what became of each in this run.
/** @import { MarkRecord, View } from "./types.js" */
import { findingsById, report } from "./data.js";
import { html } from "./dom.js";
import { capitalized } from "./format.js";
import { markBadge, markFacts } from "./labels.js";
import { badge, link, list, pageView } from "./parts.js";
import { href } from "./route.js";

/** @returns {View} */
export function marksView() {
  return pageView("Marks", html("div", "section", list("cards", report.marks, markCard)));
}

/** @param {MarkRecord} mark */
export function markCard(mark) {
  const isOfTasks = !["bug", "false-alarm", "accepted"].includes(mark.as);
  const noun = isOfTasks ? "task" : "finding";
  // Where marks overlap, a row has only the one that wins.
  const rows = isOfTasks ? report.tasks : [...findingsById.values()];
  const decides = rows.some((row) => row.mark?.name === mark.name);
  const standing = capitalized(mark.in_words);
  const covered = decides ? link(href(`${noun}s`, { "marked-by": mark.name }), standing) : standing;
  const trouble = mark.trouble && badge("amber", "alert", capitalized(mark.trouble));
  return [
    html("div", "heading", markBadge(mark), html("strong", {}, mark.reason), trouble),
    html(
      "p",
      {},
      mark.covers > 0 && !mark.trouble ? [covered, ": "] : "Meant for: ",
      mark.scope,
      mark.expires && `, until ${mark.expires}`,
    ),
    markFacts(mark),
  ];
}
