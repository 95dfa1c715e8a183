// The changed statements on their sources, with what the proofs say of each.
/** @import { ChangeLine, View } from "./types.js" */
import { loadChunk } from "./data.js";
import { html } from "./dom.js";
import { fileName, positionText } from "./format.js";
import { withCode } from "./highlight.js";
import { aside, button, list } from "./parts.js";
import { remember } from "./route.js";
import { SourcePane, lineKey, marksLegend } from "./source-pane.js";
import { Tabs, counted, prose, workbench } from "./workbench.js";

const MARKS = {
  reached: { kind: "washed green", sign: "✓", meaning: "Reached" },
  unreached: { kind: "washed red", sign: "✕", meaning: "Not reached", note: "no proof reaches it" },
  mutant: {
    kind: "washed amber",
    sign: "?",
    meaning: "A fault goes unnoticed",
    note: "a fault here goes unnoticed",
  },
  outside: { kind: "hatched grey", sign: "–", meaning: "Outside the proofs" },
};

/**
 * @param {URLSearchParams} query
 * @returns {Promise<View>}
 */
export async function changeView(query) {
  /** @type {ChangeLine[]} */
  const lines = await loadChunk("change");
  const marks = new Map(lines.toReversed().map((row) => [lineKey(row), MARKS[row.kind]]));
  const source = new SourcePane({
    files: lines.map((row) => row.file),
    mark: (file, line) => marks.get(lineKey({ file, line })),
    onFile: (file) => remember({ file, line: 0 }),
    footer: marksLegend(Object.values(MARKS)),
  });
  const pick = (/** @type {ChangeLine} */ { file, line }) => {
    remember({ file, line });
    source.show(file, line, true);
  };
  const entry = (/** @type {ChangeLine} */ row) => [
    button(positionText(fileName(row.file), row.line), () => pick(row), {
      class: "link",
      title: row.file,
    }),
    html("p", {}, row.question ? withCode(row.question) : MARKS[row.kind].meaning),
  ];
  const tab = (/** @type {string} */ title, /** @type {ChangeLine[]} */ rows) => ({
    name: title.toLowerCase(),
    title: counted(title, rows.length),
    panel: () => prose(list("notes", rows, entry)),
  });
  const questions = lines.filter((row) => row.question);
  const others = lines.filter((row) => !row.question);
  const tabs = new Tabs(
    [
      ...(questions.length ? [tab("Questions", questions)] : []),
      ...(others.length ? [tab("Statements", others)] : []),
    ],
    query.get("view"),
  );
  const heading = [
    html("h1", {}, "This change"),
    aside(
      "Whether the proofs reach the statements that it adds or edits, and would notice a fault there.",
    ),
  ];
  const onShown = () => {
    tabs.show();
    const line = Number(query.has("file") ? query.get("line") : lines[0].line) || 0;
    source.show(query.get("file") ?? lines[0].file, line, true);
  };
  const element = workbench(heading, tabs.element, source.element);
  element.classList.add("of-scope");
  return { title: "This change", element, onShown };
}
