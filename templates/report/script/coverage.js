// Coverage by folder, file and function, and shaded on the source.
/** @import { CoverageView, CoveredFile, Ranges, Tally, View } from "./types.js" */
/** @import { LineMark } from "./source-pane.js" */
import { hasChunk, loadChunk, report } from "./data.js";
import { fill, html } from "./dom.js";
import { entry, numberText, partitionPoint, signedText } from "./format.js";
import { icon } from "./icons.js";
import { taskName } from "./labels.js";
import { aside, choice } from "./parts.js";
import { href, remember } from "./route.js";
import { SourcePane, marksLegend } from "./source-pane.js";
import { workbench } from "./workbench.js";

/**
 * A folder, a file or a function.
 * @typedef {object} CoverageNode
 * @property {string} name
 * @property {Tally} lines
 * @property {Tally} earlier
 * @property {Tally} functions
 * @property {Map<string, CoverageNode>} children
 * @property {CoveredFile} [file]
 * @property {number} [line] Only a function has one.
 */

const COVERAGE_MARKS = {
  reached: { kind: "washed green", sign: "✓", meaning: "Reached" },
  missed: { kind: "hatched red", sign: "✕", meaning: "Not reached" },
  gained: { kind: "washed green", sign: "+", meaning: "Newly reached", note: "newly reached" },
  lost: { kind: "hatched red", sign: "−", meaning: "No longer reached", note: "no longer reached" },
};
/** A folder with more entries starts folded. */
const MAX_OPEN_ENTRIES = 30;

/**
 * @param {URLSearchParams} query
 * @returns {Promise<View | undefined>}
 */
export async function coverageView(query) {
  const task = query.get("task") ?? "";
  const chunk = task ? `coverage/${task}` : "coverage";
  if (!hasChunk(chunk)) return undefined;
  /** @type {CoverageView[]} */
  const views = await loadChunk(chunk);
  const view = views.find((candidate) => candidate.property === query.get("property")) ?? views[0];
  const files = new Map(view.files.filter((row) => row.lines).map((row) => [row.file, row]));
  const source = new SourcePane({
    files: [...files.keys()],
    mark: (file, line) => coverageMark(files.get(file), line),
    onFile: (file) => remember({ file, line: 0 }),
    footer: marksLegend(Object.values(COVERAGE_MARKS)),
  });
  const pick = (/** @type {string} */ file, line = 0) => {
    remember({ file, line });
    source.show(file, line, true);
  };
  const root = coverageTree(view.files);
  const worst = [...files.values()].sort((a, b) => loss(b) - loss(a)).at(0);
  const first = query.get("file") ?? worst?.file ?? "";
  const menu = choice(
    "Property",
    views.map(({ property }) => [property ?? "", property ?? "Any property"]),
    view.property ?? "",
    (property) => location.assign(href("coverage", { property })),
  );
  const covered = report.tasks.filter(({ id }) => hasChunk(`coverage/${id}`));
  const proofs = choice(
    "Proof",
    [
      ["", "All proofs"],
      ...covered.map((proof) => /** @type {[string, string]} */ ([proof.id, taskName(proof)])),
    ],
    task,
    (chosen) => location.assign(href("coverage", { task: chosen })),
  );
  const heading = [
    html(
      "div",
      "heading",
      html("h1", {}, "Coverage"),
      views.length > 1 && menu,
      covered.length > 0 && proofs,
    ),
    aside(
      coverageSummary(root),
      " A line that a verifier reached is not thereby proved safe.",
      view.files.some((row) => row.is_edited) && " Lines of edited functions are not compared.",
    ),
  ];
  const titles = ["Name", "Lines", "Change", "Functions"].map((title) => html("span", {}, title));
  const tree = html("div", "scroller", coverageList(root, first, pick));
  const left = html("div", "pane coverage", html("div", "pane-head cells", titles), tree);
  const onShown = () =>
    source.show(
      first,
      Number(query.get("line")) || files.get(first)?.lost[0] || files.get(first)?.code[0]?.[0] || 0,
      true,
    );
  return { title: "Coverage", element: workbench(heading, left, source.element), onShown };
}

/**
 * How many lines a file no longer reaches, as far as that can be told.
 * @param {CoveredFile} file
 */
function loss({ lost, lines, earlier }) {
  return Math.max(lost.length, (earlier?.reached ?? 0) - (lines?.reached ?? 0));
}

/** @param {CoverageNode} root */
function coverageSummary({ lines, earlier }) {
  const share = (/** @type {Tally} */ tally) =>
    `${percentOf(tally).toFixed(1)}% of ${numberText(tally.total)} lines`;
  return `${share(lines)} were reached${earlier.total ? `, against ${share(earlier)} in the baseline` : ""}.`;
}

/** @param {Tally} tally */
function percentOf({ reached, total }) {
  return (100 * reached) / Math.max(1, total);
}

/**
 * @param {CoveredFile | undefined} file
 * @param {number} line
 * @returns {LineMark | undefined}
 */
function coverageMark(file, line) {
  const has = (/** @type {Ranges} */ ranges) =>
    ranges[partitionPoint(ranges, (range) => range[1] < line)]?.[0] <= line;
  if (!file || !has(file.code)) return undefined;
  if (file.lost.includes(line)) return COVERAGE_MARKS.lost;
  if (file.gained.includes(line)) return COVERAGE_MARKS.gained;
  return has(file.reached) ? COVERAGE_MARKS.reached : COVERAGE_MARKS.missed;
}

/** @param {CoveredFile[]} files */
function coverageTree(files) {
  const none = () => ({ reached: 0, total: 0 });
  /** @type {(name: string) => CoverageNode} */
  const create = (name) => ({
    name,
    lines: none(),
    earlier: none(),
    functions: none(),
    children: new Map(),
  });
  const root = create("");
  for (const file of files) {
    const reached = file.functions.filter((row) => row.is_reached).length;
    const tallies = {
      lines: file.lines,
      earlier: file.earlier,
      functions: { reached, total: file.functions.length },
    };
    const path = [root];
    for (const name of file.file.split("/").filter(Boolean)) {
      path.push(entry(path[path.length - 1].children, name, () => create(name)));
    }
    for (const field of /** @type {const} */ (["lines", "earlier", "functions"])) {
      for (const node of path) {
        node[field].reached += tallies[field]?.reached ?? 0;
        node[field].total += tallies[field]?.total ?? 0;
      }
    }
    const leaf = Object.assign(path[path.length - 1], { file });
    for (const { name, line, lines, earlier, is_reached: isReached } of file.functions) {
      const functions = { reached: Number(isReached), total: 1 };
      leaf.children.set(name, {
        ...create(name),
        file,
        line,
        lines,
        functions,
        earlier: earlier ?? none(),
      });
    }
  }
  return root;
}

/**
 * @param {CoverageNode} parent
 * @param {string} shownFile
 * @param {(file: string, line?: number) => void} onPick
 * @returns {HTMLElement}
 */
function coverageList(parent, shownFile, onPick, depth = 0) {
  const item = (/** @type {CoverageNode} */ first) => {
    const node = withoutLoneFolders(first);
    const inner = html("div");
    const setOpen = (/** @type {boolean} */ isOpen) => {
      row.setAttribute("aria-expanded", String(isOpen));
      fill(inner, isOpen && coverageList(node, shownFile, onPick, depth + 1));
    };
    const onclick = () => {
      if (node.file?.lines) onPick(node.file.file, node.line);
      if (node.children.size) setOpen(inner.childElementCount === 0);
    };
    const row = html("button", { type: "button", class: "cells", onclick }, coverageCells(node));
    row.style.setProperty("--depth", `${depth}`);
    const startsOpen = node.file
      ? node.file.file === shownFile
      : parent.children.size + node.children.size <= MAX_OPEN_ENTRIES;
    if (node.children.size) setOpen(startsOpen);
    return html("li", {}, row, inner);
  };
  return html("ul", "list", [...parent.children.values()].map(item));
}

/**
 * Makes one entry of folders that each hold only the next.
 * @param {CoverageNode} node
 * @returns {CoverageNode}
 */
function withoutLoneFolders(node) {
  const [only, other] = node.children.values();
  if (node.file || other || only.file) return node;
  return withoutLoneFolders({ ...only, name: `${node.name}/${only.name}` });
}

/** @param {CoverageNode} node */
function coverageCells({ name, lines, earlier, functions, children, file, line }) {
  const bar = html("span", "bar");
  bar.style.setProperty("--share", `${percentOf(lines)}%`);
  const points = Math.round(10 * (percentOf(lines) - percentOf(earlier))) / 10;
  const change = lines.total
    ? earlier.total > 0 &&
      points !== 0 &&
      html(
        "span",
        `delta ${points < 0 ? "red" : "green"}`,
        signedText(points, (size) => size.toFixed(1)),
      )
    : earlier.total > 0 && html("span", "delta red", "gone");
  const symbol = line === undefined && icon(file ? "file" : "folder");
  const share = html(
    "span",
    { title: `${numberText(lines.reached)} of ${numberText(lines.total)} lines` },
    `${percentOf(lines).toFixed(1)}%`,
  );
  return [
    html(
      "span",
      "name",
      html("span", "twist", children.size > 0 && icon("next")),
      symbol,
      html(symbol ? "span" : "code", { title: name }, name),
    ),
    html("span", "share", lines.total > 0 && [bar, share]),
    html("span", {}, change),
    html(
      "span",
      "muted",
      functions.total > 0 && `${numberText(functions.reached)} / ${numberText(functions.total)}`,
    ),
  ];
}
