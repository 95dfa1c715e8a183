// Shows the view that the URL's fragment names.
/** @import { View } from "./types.js" */
import { changeView } from "./change.js";
import { coverageView } from "./coverage.js";
import { findingsById, hasChunk, report, tasksById } from "./data.js";
import { fill, html } from "./dom.js";
import { findingView } from "./finding.js";
import { hasProofView } from "./labels.js";
import { findingsView, proofsView, tasksView } from "./lists.js";
import { marksView } from "./marks.js";
import { overview } from "./overview.js";
import { aside, link, pageView } from "./parts.js";
import { plotsView } from "./plots.js";
import { proofView } from "./proof.js";
import { href, parseRoute } from "./route.js";
import { Shell } from "./shell.js";
import { taskView } from "./task.js";
import { unknownsView } from "./unknowns.js";

const PAGE_TITLE = document.title;
const shell = new Shell();
/** @type {View | undefined} */
let currentView;
let currentVisit = 0;
let latestRequest = 0;
/** The pages that were left, by their entry in the history, so that Back finds the same place. */
/** @type {Map<number, { view: View, top: number }>} */
const visits = new Map();

/**
 * @param {ReturnType<typeof parseRoute>} route
 * @returns {View | Promise<View | undefined> | undefined}
 */
function viewFor({ page, id, query }) {
  const [finding, task] = [findingsById.get(id), tasksById.get(id)];
  switch (page) {
    case "":
      return report.is_one_witness ? witnessView(query) : overview();
    case "finding":
      return finding && findingView(finding, query);
    case "proof":
      return task && hasProofView(task) ? proofView(task, query) : undefined;
    case "task":
      return task && taskView(task);
    case "findings":
      return findingsView(query);
    case "proofs":
      return proofsView(query);
    case "tasks":
      return tasksView(query);
    case "unknowns":
      return unknownsView(query);
    case "marks":
      return marksView();
    case "plots":
      return plotsView(query);
    case "change":
      return hasChunk("change") ? changeView(query) : undefined;
    case "coverage":
      return coverageView(query);
    default:
      return undefined;
  }
}

/** @param {URLSearchParams} query */
function witnessView(query) {
  const [task] = report.tasks;
  if (task.findings.length) return findingView(task.findings[0], query);
  return task.proof ? proofView(task, query) : taskView(task);
}

function missingView() {
  const why = "The link may be from the report of another run. ";
  return pageView("This is not in the report", aside(why, link(href(""), "Go to the start")));
}

async function showRoute() {
  const request = ++latestRequest;
  const route = parseRoute();
  const earlier = visits.get(history.state);
  const view = earlier?.view ?? (await viewFor(route)) ?? missingView();
  if (request !== latestRequest) return;
  if (currentView && !currentView.onShown)
    visits.set(currentVisit, { view: currentView, top: scrollY });
  currentVisit = history.state ?? performance.timeOrigin + request;
  history.replaceState(currentVisit, "");
  currentView = view;
  document.title = route.page ? `${view.title} · ${PAGE_TITLE}` : PAGE_TITLE;
  shell.select(route.path, `${route.page}s`);
  fill(shell.main, view.element).focus({ preventScroll: true });
  scrollTo(0, earlier?.top ?? 0);
  view.onShown?.();
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  const { target, key, altKey, ctrlKey, metaKey, defaultPrevented } = event;
  const isTaken = target instanceof Element && target.closest("select, dialog, input[type=search]");
  if (isTaken || altKey || ctrlKey || metaKey || defaultPrevented) return;
  if (currentView?.onKey?.(key) || shell.press(key)) event.preventDefault();
}

fill(document.getElementById("app") ?? html("div"), shell.elements);
history.scrollRestoration = "manual";
addEventListener("hashchange", showRoute);
addEventListener("keydown", handleKey);
await showRoute();
