// The marks file's entries, and what became of each in this run.
/** @import { MarkRecord, View } from "./types.js" */
import { findingsById, report } from "./data.js";
import { html } from "./dom.js";
import { capitalized, countText } from "./format.js";
import { markBadge, markFacts } from "./labels.js";
import { badge, link, list, pageView, section } from "./parts.js";
import { href } from "./route.js";

/** @returns {View} */
export function marksView() {
  return pageView("Marks", html("div", "section", list("cards", report.marks, markCard)));
}

/**
 * @param {string} title
 * @param {(mark: MarkRecord) => boolean} isWanted
 */
export function marksSection(title, isWanted) {
  const marks = report.marks.filter(isWanted);
  return marks.length > 0 && section(title, marks.length, list("cards", marks, markCard, 8));
}

/** @param {MarkRecord} mark */
function markCard(mark) {
  const isOfTasks = !["bug", "false-alarm", "accepted"].includes(mark.as);
  const noun = isOfTasks ? "task" : "finding";
  // Where marks overlap, a row has only the one that wins.
  const rows = isOfTasks ? report.tasks : [...findingsById.values()];
  const count = rows.filter((row) => row.mark?.name === mark.name).length;
  const covered = link(href(`${noun}s`, { "marked-by": mark.name }), countText(count, noun));
  const trouble = mark.trouble && badge("amber", "alert", capitalized(mark.trouble));
  return [
    html("div", "heading", markBadge(mark), html("strong", {}, mark.reason), trouble),
    html(
      "p",
      {},
      count > 0 ? ["Covers ", covered, ": "] : "Meant for: ",
      mark.scope,
      mark.expires && `, until ${mark.expires}`,
    ),
    markFacts(mark),
  ];
}
