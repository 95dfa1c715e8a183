// A finding's page.
/** @import { Finding, TraceData, View } from "./types.js" */
import { hasChunk, loadChunk, report } from "./data.js";
import { html } from "./dom.js";
import { aboutFinding, replayCallout, traceMenu } from "./finding-about.js";
import { countText, numberText } from "./format.js";
import {
  dotted,
  findingBadge,
  findingFlags,
  findingTitle,
  markCallout,
  taskLink,
  validationCallout,
  variantOf,
  verifierName,
  whyText,
} from "./labels.js";
import { callout } from "./parts.js";
import { account, editText, sitePosition } from "./results.js";
import { TraceScreen } from "./trace-screen.js";

/**
 * @param {Finding} finding
 * @param {URLSearchParams} query
 * @returns {Promise<View>}
 */
export async function findingView(finding, query) {
  const names = [`finding/${finding.id}/${query.get("trace")}`, `finding/${finding.id}`];
  /** @type {TraceData} */
  const data = await loadChunk(names.find(hasChunk) ?? names[1]);
  const shown = hasChunk(names[0])
    ? data.witnesses[Number(query.get("trace")) - 1]
    : data.representative;
  const title = finding.function ? `${finding.fault} in ${finding.function}` : finding.fault;
  if (data.steps.length === 0) {
    const why = finding.traces
      ? "The witness has no steps."
      : "The verifier left no witness, so there is no trace.";
    const about = html("div", "card", aboutFinding(finding, data, shown));
    const heading = html(
      "header",
      "flow",
      findingHeading(finding, data, shown),
      callout("grey", "info", why),
    );
    return { title, element: html("div", "page", heading, html("div", "section", about)) };
  }
  const screen = new TraceScreen(finding, data, query, {
    heading: findingHeading(finding, data, shown),
    details: () => aboutFinding(finding, data, shown),
  });
  return {
    title,
    element: screen.element,
    onShown: () => screen.start(),
    onKey: (key) => screen.press(key),
  };
}

/**
 * @param {Finding} finding
 * @param {TraceData} data
 * @param {string | null} shown The witness that the trace is from.
 */
function findingHeading(finding, data, shown) {
  const { task, state, why } = finding;
  const ofRun = !report.is_one_witness;
  const facts = [
    finding.line && sitePosition(finding),
    ofRun ? html("span", {}, "task ", taskLink(task)) : verifierName(task.run?.verifier),
    variantOf(task),
    finding.property !== "unknown" && finding.property,
    ofRun && finding.traces > 0 && countText(finding.traces, "trace"),
  ];
  const remarks = [
    why && `${whyText(finding)} The trace is from an earlier run.`,
    data.is_excerpt &&
      data.length > data.steps.length &&
      `Only the ${numberText(data.steps.length)} main steps of ${numberText(data.length)} are here.`,
  ].filter(Boolean);
  return [
    html(
      "div",
      "heading",
      ofRun && findingBadge(state),
      html("h1", {}, findingTitle(finding)),
      findingFlags(finding),
      traceMenu(finding, data, shown),
    ),
    dotted(facts),
    finding.changed_line && html("p", {}, editText(finding.changed_line)),
    finding.sentence && account(finding),
    remarks.length > 0 &&
      callout(state.is === "undecided" ? "amber" : "grey", "info", remarks.join(" ")),
    data.stale_files.length > 0 &&
      callout(
        "amber",
        "alert",
        `The checkout is not the one that was verified: ${data.stale_files.join(", ")} differs, so its text is not shown.`,
      ),
    markCallout(finding.mark),
    validationCallout(finding.validation),
    data.replay?.outcome === "confirmed" && replayCallout(data.replay),
  ];
}
