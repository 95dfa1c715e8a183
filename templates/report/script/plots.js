// Quantile plots of both runs, and a scatter plot of one against the other.
/** @import { Measured, Task, View } from "./types.js" */
/** @import { Metric } from "./metrics.js" */
/** @import { Column } from "./table.js" */
import { countScale, logScale, plotFrame } from "./axes.js";
import { report } from "./data.js";
import { fill, html, svg } from "./dom.js";
import { clamp, countText, numberText } from "./format.js";
import { taskLink, taskName } from "./labels.js";
import { METRICS } from "./metrics.js";
import { aside, choice, legend, pageView, section } from "./parts.js";
import { href, remember } from "./route.js";
import { table } from "./table.js";

/** @typedef {{ task: Task, before: number, now: number }} Pair */

const LARGEST_CHANGES = 10;
/** @type {[string, string][]} */
const VERDICT_CHOICES = [
  ["", "true or false"],
  ["true,false,unknown", "Any verdict"],
  ["true", "true"],
  ["false", "false"],
  ["unknown", "unknown"],
];

/**
 * @param {URLSearchParams} query
 * @returns {View}
 */
export function plotsView(query) {
  const [scatter, quantiles] = [html("div"), html("div", "figures")];
  const isMeasured = (/** @type {Metric} */ { field }) =>
    report.head.runs.some((run) => field in run.resources);
  const measured = METRICS.some(isMeasured) ? METRICS.filter(isMeasured) : METRICS;
  const isWanted = (/** @type {string} */ property, /** @type {string} */ verdict) =>
    (query.get("property") || property) === property &&
    (query.get("verdict") || "true,false").includes(verdict);
  const show = () => {
    const runs = [report.head, report.baseline].map((side) =>
      (side?.runs ?? []).filter((run) => isWanted(run.property, run.verdict)),
    );
    fill(
      quantiles,
      runs.flat().length
        ? METRICS.map((metric) => quantileFigure(metric, runs))
        : html("p", "empty", "No task matches."),
    );
    const tasks = report.tasks.filter(({ property, run, previous }) =>
      [run, previous].some((side) => side && isWanted(property, side.verdict)),
    );
    fill(
      scatter,
      scatterFigure(
        measured.find((candidate) => candidate.field === query.get("metric")) ?? measured[0],
        tasks,
      ),
    );
  };
  const menu = (/** @type {string} */ name, /** @type {[string, string][]} */ options) =>
    choice(name, options, query.get(name), (value) => {
      query.set(name, value);
      remember({ [name]: value });
      show();
    });
  /** @type {[string, string][]} */
  const properties = Object.keys(report.head.totals).map((name) => [name, name]);
  const metrics = menu(
    "metric",
    measured.map((metric) => [metric.field, metric.title]),
  );
  show();
  return pageView(
    "Plots",
    html(
      "div",
      "toolbar",
      menu("verdict", VERDICT_CHOICES),
      menu("property", [["", "Any property"], ...properties]),
    ),
    section(
      "Quantiles",
      null,
      aside(
        "Each run’s tasks, sorted by cost. Of those with a verdict, lower and further right is better.",
      ),
      quantiles,
    ),
    report.baseline &&
      section("Baseline against this run", null, html("div", "toolbar", metrics), scatter),
  );
}

/**
 * @param {Metric} metric
 * @param {Measured[][]} runs This run's, then the baseline's.
 */
function quantileFigure(metric, runs) {
  const series = runs.map((all) =>
    all.flatMap((run) => run.resources[metric.field] ?? []).sort((a, b) => a - b),
  );
  const count = Math.max(...series.map((values) => values.length));
  const title = html("h3", {}, metric.title);
  if (!series.flat().some(Boolean)) {
    return html(
      "figure",
      "card",
      title,
      html("p", "empty", count ? "Zero for every task." : "Not measured."),
    );
  }
  const { element, x, y, left, right, top, bottom } = plotFrame({
    label: `${metric.title} by quantile`,
    width: 500,
    height: 270,
    across: { ...countScale(count), title: "Tasks" },
    up: logScale(series.flat(), metric.text),
  });
  const lines = series.map((values, side) => {
    const stairs = values.map((value, at) => `${at ? "V" : `M${left} `}${y(value)}H${x(at + 1)}`);
    return svg("path", { class: side ? "series baseline" : "series", d: stairs.join("") });
  });
  const [rule, readout] = [svg("path", "rule"), html("span", "muted readout")];
  element.append(...lines.reverse(), rule);
  element.addEventListener("pointermove", ({ clientX, clientY }) => {
    const point = new DOMPoint(clientX, clientY).matrixTransform(element.getScreenCTM()?.inverse());
    const rank = clamp(Math.ceil(((point.x - left) / (right - left)) * count), 1, count);
    const [now, before] = series.map(
      (sizes) => rank <= sizes.length && metric.text(sizes[rank - 1]),
    );
    rule.setAttribute("d", `M${x(rank - 0.5)} ${top}V${bottom}`);
    fill(readout, `No. ${numberText(rank)}: ${now || "–"}`, before && `, was ${before}`);
  });
  const names = ["This run", "Baseline"].map(
    (name, side) => `${name}, ${countText(series[side].length, "task")}`,
  );
  /** @type {[string, string][]} */
  const keys = [
    ["stroke", names[0]],
    ["stroke dashed", names[1]],
  ];
  const caption = html("figcaption", "heading", title, readout);
  return html("figure", "card", caption, element, legend(keys.slice(0, report.baseline ? 2 : 1)));
}

/**
 * @param {Metric} metric
 * @param {Task[]} tasks
 */
function scatterFigure(metric, tasks) {
  const pairs = tasks.flatMap((task) => {
    const [before, now] = [task.previous, task.run].map((run) => run?.resources?.[metric.field]);
    return before === undefined || now === undefined ? [] : { task, before, now };
  });
  if (pairs.length === 0) return html("p", "empty", "No task has this measure in both runs.");
  const scale = logScale(
    pairs.flatMap((pair) => [pair.before, pair.now]),
    metric.text,
  );
  const { element, x, y, left, right, top, bottom } = plotFrame({
    label: `${metric.title}, baseline against this run`,
    width: 500,
    height: 468,
    across: { ...scale, title: "Baseline" },
    up: { ...scale, title: "This run" },
  });
  const hasChanged = (/** @type {Pair} */ { task }) => task.run?.verdict !== task.previous?.verdict;
  const point = (/** @type {Pair} */ pair) => {
    const { task, before, now } = pair;
    const side = (/** @type {Task["run"]} */ run, /** @type {number} */ value) =>
      `${metric.text(value)} (${run?.verdict})`;
    const text = `${taskName(task)}: ${side(task.previous, before)} → ${side(task.run, now)}`;
    const shape = hasChanged(pair) ? "m0-6 6 10h-12z" : "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0";
    return svg(
      "a",
      {
        href: href(`task/${task.id}`),
        tabindex: -1,
        class: `point ${hasChanged(pair) ? "red" : "blue"}`,
      },
      svg("title", {}, text),
      svg("path", { d: `M${x(before)} ${y(now)}${shape}` }),
    );
  };
  element.append(
    svg("path", { class: "rule", d: `M${left} ${bottom}L${right} ${top}` }),
    svg("text", { x: left + 10, y: top + 18 }, "Costs more now"),
    svg("text", { x: right - 10, y: bottom - 10, "text-anchor": "end" }, "Costs less now"),
    svg("g", {}, pairs.sort((a, b) => Number(hasChanged(a)) - Number(hasChanged(b))).map(point)),
  );
  const keys = legend([
    ["round blue", "Same verdict"],
    ["triangle red", "Another verdict"],
  ]);
  return html(
    "div",
    "figures",
    html("figure", "card", element, keys),
    largestChanges(metric, pairs),
  );
}

/**
 * @param {Metric} metric
 * @param {Pair[]} pairs
 */
function largestChanges(metric, pairs) {
  const size = (/** @type {Pair} */ pair) => Math.abs(pair.now - pair.before);
  /** @type {Column<Pair>[]} */
  const columns = [
    { title: "Largest changes", cell: (pair) => taskLink(pair.task), kind: "name wide" },
    { title: "Baseline", cell: (pair) => metric.text(pair.before), kind: "number" },
    { title: "This run", cell: (pair) => metric.text(pair.now), kind: "number" },
    { title: "Factor", cell: factorText, kind: "number" },
  ];
  return table(columns, [...pairs].sort((a, b) => size(b) - size(a)).slice(0, LARGEST_CHANGES));
}

/**
 * A run that crashes at once is not faster.
 * @param {Pair} pair
 */
function factorText({ task, before, now }) {
  if ([task.run, task.previous].some((run) => run?.verdict === "unknown")) return "no verdict";
  return before && now ? `${Number((now / before).toPrecision(2))}×` : "–";
}
