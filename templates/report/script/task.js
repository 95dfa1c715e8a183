// All about one task.
/** @import { Run, Task, View } from "./types.js" */
/** @import { Column } from "./table.js" */
import { html } from "./dom.js";
import { withCode } from "./highlight.js";
import {
  dotted,
  hasProofView,
  markCallout,
  optionsText,
  proofBadge,
  proofLink,
  validationCallout,
  verdictBadge,
  verifierName,
} from "./labels.js";
import { proofRemark } from "./lists.js";
import { METRICS, measureText } from "./metrics.js";
import { callout, list, pageView, permalink, section, textBlock } from "./parts.js";
import { findingCard } from "./results.js";

import { scopeChanges, scopeSection } from "./scope.js";
import { table } from "./table.js";
import { unverifiedPart } from "./unknowns.js";

/**
 * @param {Task} task
 * @returns {View}
 */
export function taskView(task) {
  const { run, findings, unverified } = task;
  const cards = list("cards", findings, (finding) => findingCard([finding]));
  const inputs = list("rows", task.inputs, (file) => permalink(file, null));
  return pageView(
    task.short_name,
    dotted([html("code", {}, task.name), task.property, task.variant]),
    markCallout(task.mark),
    validationCallout(run?.validation),
    task.wrong_verdict &&
      callout("red", "alert", `The task’s definition expects ${run?.expected?.verdict}.`),
    run?.verdict === "false" &&
      run.thoroughness === "unfinished" &&
      callout("amber", "alert", "The verifier left some checks open, so there may be more bugs."),
    task.affected &&
      callout("amber", "alert", withCode(`It was not verified, although ${task.affected}.`)),
    scopeChanges(task),
    section("Runs", null, runsTable(task)),
    run?.log_tail && section("End of the log", null, textBlock(run.log_tail)),
    findings.length > 0 && section("Findings", findings.length, cards),
    taskProofSection(task),
    scopeSection(task),
    unverified &&
      section("What is unverified", null, html("div", "card", unverifiedPart(unverified))),

    task.inputs.length > 0 && section("Verified files", task.inputs.length, inputs),
  );
}

/** @param {Task} task */
function taskProofSection(task) {
  if (!hasProofView(task)) return null;
  const open = proofLink(task, "Open the proof");
  const line = html("div", "card heading", proofBadge(task), open, proofRemark(task));
  return section("Proof", null, line);
}

/** @param {Task} task */
function runsTable(task) {
  /** @typedef {{ name: string, run: Run | null }} RunRow */
  /** @type {Column<RunRow>[]} */
  const columns = [
    { title: "Run", cell: ({ name }) => html("strong", "unbroken", name) },
    { title: "Verdict", cell: ({ run }) => verdictBadge(run) },
    {
      title: "Verifier",
      cell: ({ run }) => [
        verifierName(run?.verifier) || "–",
        html("small", {}, optionsText(run?.verifier)),
      ],
      kind: "wide",
    },
    ...METRICS.map((metric) => ({
      title: metric.title,
      cell: (/** @type {RunRow} */ { run }) => measureText(metric, run),
      kind: "number",
    })),
  ];
  const earlier = task.previous ? [{ name: "Baseline", run: task.previous }] : [];
  return table(columns, [{ name: "This run", run: task.run }, ...earlier]);
}
