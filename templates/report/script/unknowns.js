// Tasks without a verdict: why, how their logs end, and what they left unverified.
/** @import { Task, Unverified, View, Way } from "./types.js" */
import { report } from "./data.js";
import { fill, html } from "./dom.js";
import { countText, entry, hasWords, secondsText } from "./format.js";
import { code } from "./highlight.js";
import { unknownReason } from "./labels.js";
import {
  aside,
  badge,
  disclosure,
  link,
  list,
  pageView,
  permalink,
  searchBox,
  section,
  textBlock,
} from "./parts.js";
import { taskLine } from "./results.js";
import { href, remember } from "./route.js";

const EXTENTS = {
  nothing: "The verifier says that it left no path unverified.",
  part: "The verifier says that it verified a part of the program.",
  everything: "The verifier says that it verified nothing.",
};

/**
 * It ran without a verdict, or should have run and left no result.
 * @param {Task} task
 */
export function hasNoVerdict({ run, is_left_out: isLeftOut, proof, findings }) {
  const isUndecided = [proof, ...findings].some((result) => result?.state.is === "undecided");
  return run ? run.verdict === "unknown" : isUndecided && !isLeftOut;
}

/** The largest group first. */
export function unknownsByReason() {
  /** @type {Map<string, Task[]>} */
  const groups = new Map();
  for (const task of report.tasks.filter(hasNoVerdict)) {
    entry(groups, task.run ? unknownReason(task.run) : "no result", () => []).push(task);
  }
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

/**
 * @param {URLSearchParams} query
 * @returns {View}
 */
export function unknownsView(query) {
  const wanted = query.get("reason");
  const groups = unknownsByReason().filter(([reason]) => !wanted || reason === wanted);
  const result = html("div");
  const show = (/** @type {string} */ search) => {
    const sections = groups.flatMap(([reason, all]) => {
      const tasks = all.filter((task) => hasWords([task.name, reason, task.run?.log_tail], search));
      return tasks.length ? section(reason, tasks.length, list("rows", tasks, unknownRow, 10)) : [];
    });
    fill(result, sections.length ? sections : html("p", "empty", "There is no such task."));
  };
  const box = searchBox("Search tasks and logs", query.get("search"), (search) => {
    remember({ search });
    show(search);
  });
  show(query.get("search") ?? "");
  return pageView(
    "Tasks without a verdict",
    html("div", "toolbar", box, wanted && link(href("unknowns"), "Show all reasons")),
    result,
  );
}

/** @param {Task} task */
export function unknownRow(task) {
  const { run, previous, unverified } = task;
  const seconds = run?.resources?.cpu_seconds ?? run?.resources?.wall_seconds;
  const remarks = [
    seconds !== undefined && `After ${secondsText(seconds)}.`,
    previous && previous.verdict !== "unknown" && `Its last verdict was ${previous.verdict}.`,
    run && !run.log_tail && "There is no log.",
  ];
  const log = run?.log_tail;
  const lastLine = html("code", "muted", log?.trimEnd().split("\n").at(-1));
  return [
    taskLine(task, null, remarks.filter(Boolean).join(" ")),
    log && disclosure(["End of the log: ", lastLine], () => textBlock(log)),
    unverified && disclosure("What is unverified", () => unverifiedPart(unverified)),
  ];
}

/** @param {Unverified} unverified */
export function unverifiedPart({
  extent,
  ways,
  assumptions,
  verified,
  omitted,
  change,
  automaton,
}) {
  const part = (/** @type {string} */ title, /** @type {Way[] | undefined} */ all) =>
    all?.length ? [html("h3", {}, title), list("ways", all, wayLine, 10)] : [];
  return html(
    "div",
    "flow",
    html("p", {}, EXTENTS[extent], change && " This differs from the baseline."),
    part("Not verified after", ways),
    part("Verified only under an assumption", assumptions),
    part("Verified after", verified),
    part("Unverified in the baseline, and not listed now", change?.gone),
    aside(omitted ? `${countText(omitted, "more way")} in ` : "From ", html("code", {}, automaton)),
  );
}

/** @param {Way} way */
function wayLine({ steps, skipped, assumption, is_new: isNew }) {
  const operations = steps.map(({ text, file, line }) =>
    html("span", "operation", code(text), line && [" ", permalink(file, line)]),
  );
  return [
    isNew && badge("red", "plus", "New"),
    skipped ? html("span", "muted", countText(skipped, "earlier condition")) : null,
    steps.length ? operations : html("span", "muted", "the start"),
    assumption && html("span", {}, "assuming ", code(assumption)),
  ];
}
