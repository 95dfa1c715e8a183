// Unpacks the chunks in the page. Only the index is unpacked at once.
/** @import { Finding, Index, Task } from "./types.js" */
import { entry, shortPath } from "./format.js";

const CHUNKS = new Map(
  [...document.querySelectorAll("script[data-chunk]")].map((element) => [
    element.getAttribute("data-chunk"),
    element,
  ]),
);

/** @param {string} name */
export function hasChunk(name) {
  return CHUNKS.has(name);
}

/**
 * @template Data
 * @param {string} name
 * @returns {Promise<Data>}
 */
export async function loadChunk(name) {
  const packed = atob(CHUNKS.get(name)?.textContent ?? "");
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < packed.length; at++) bytes[at] = packed.charCodeAt(at);
  // A stream made by hand, since reading a Blob counts as a request in some browsers.
  const stream = new ReadableStream({
    start(controller) {
      controller.enqueue(bytes);
      controller.close();
    },
  });
  return new Response(stream.pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @type {Index} */
export const report = await loadChunk("index");

/** @type {Map<string, Task>} */
export const tasksById = new Map(report.tasks.map((task) => [task.id, task]));

// A short name that two tasks share tells them apart no longer.
/** @type {Map<string, Set<string>>} */
const namesByShortName = new Map();
for (const { name, short_name: short } of report.tasks)
  entry(namesByShortName, short, () => new Set()).add(name);
for (const task of report.tasks) {
  if (namesByShortName.get(task.short_name)?.size !== 1) task.short_name = shortPath(task.name);
  if (task.is_bounded && task.run) task.run.status = "proved up to a bound";
}

/** @type {Map<string, Finding>} */
export const findingsById = new Map();
for (const task of report.tasks) {
  for (const finding of task.findings) {
    findingsById.set(finding.id, Object.assign(finding, { task }));
  }
}

/**
 * @template Item
 * @param {Map<string, Item>} items
 * @param {string[]} ids
 */
export function lookUp(items, ids) {
  return ids.flatMap((id) => items.get(id) ?? []);
}

/**
 * The rows of one of the run's sections.
 * @param {string} kind
 */
export function rowsOf(kind) {
  return report.sections.find((section) => section.kind === kind)?.rows ?? [];
}
