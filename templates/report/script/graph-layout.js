// Lays a graph out in rows from the top: vertices in the even rows, their links' labels in the odd
// ones. Each slot stands under its first parent where it can, so the main path is a straight line.
/** @import { Link, Vertex } from "./automaton.js" */
import { entry } from "./format.js";

/**
 * The place of a vertex, of a label, or of a link that passes through a row.
 * @typedef {object} Slot
 * @property {number} left How far it reaches to the left of `x`.
 * @property {number} right
 * @property {Slot[]} parents
 * @property {number} order Its position in its row.
 * @property {Slot[]} column The slots that share its `x`.
 * @property {number} x
 * @property {number} y
 */

const ROW_PITCH = 28;
/** Added where a link runs sideways between two rows. */
const TURNING_ROOM = 14;
const SLOT_GAP = 16;
const CANVAS_MARGIN = 24;

/**
 * @param {Vertex[]} vertices The earliest first.
 * @param {Link[]} links The most important first.
 * @param {(vertex: Vertex) => [left: number, right: number]} extent
 * @param {(link: Link) => number} labelWidth
 */
export function layOut(vertices, links, extent, labelWidth) {
  const ranks = rankVertices(vertices, links);
  const rankOf = (/** @type {Vertex} */ vertex) => 2 * (ranks.get(vertex) ?? 0);
  /** @type {Slot[][]} */
  const rows = [];
  const addSlot = (/** @type {number} */ row, left = 0, right = 0) => {
    /** @type {Slot} */
    const slot = { left, right, parents: [], order: 0, column: [], x: 0, y: 0 };
    slot.column.push(slot);
    (rows[row] ??= []).push(slot);
    return slot;
  };
  const slots = new Map(
    vertices.map((vertex) => [vertex, addSlot(rankOf(vertex), ...extent(vertex))]),
  );
  const slotOf = (/** @type {Vertex} */ vertex) => /** @type {Slot} */ (slots.get(vertex));

  const routes = withLoopsNested(links, rankOf).map((link) => {
    const isUpward = rankOf(link.from) > rankOf(link.to);
    const [upper, lower] = isUpward ? [link.to, link.from] : [link.from, link.to];
    const [first, last] = [rankOf(upper) + 1, Math.max(rankOf(lower) - 1, rankOf(upper) + 1)];
    const labelRow = isUpward ? last : first;
    const chain = [slotOf(upper)];
    for (let row = first; row <= last; row++) {
      chain.push(addSlot(row, 0, row === labelRow ? labelWidth(link) : 0));
    }
    const label = chain[labelRow - first + 1];
    if (upper !== lower) chain.push(slotOf(lower));
    chain.slice(1).forEach((slot, above) => slot.parents.push(chain[above]));
    return { link, label, slots: isUpward ? chain.reverse() : chain };
  });

  const filled = rows.filter(Boolean);
  filled.forEach(orderAndAlign);
  return { slotOf, routes, width: placeAcross(filled), height: placeDown(filled) };
}

/**
 * The longest way to each vertex, without the links that close a cycle.
 * @param {Vertex[]} vertices
 * @param {Link[]} links
 */
function rankVertices(vertices, links) {
  /** @type {Map<Vertex, Vertex[]>} */
  const successors = new Map();
  for (const { from, to } of links) entry(successors, from, () => []).push(to);
  const seen = new Set();
  /** @type {Vertex[]} */
  const finished = [];
  const visit = (/** @type {Vertex} */ vertex) => {
    if (seen.has(vertex)) return;
    seen.add(vertex);
    successors.get(vertex)?.forEach(visit);
    finished.push(vertex);
  };
  vertices.forEach(visit);

  const ranks = new Map(vertices.map((vertex) => [vertex, 0]));
  const ranked = new Set();
  for (const vertex of finished.reverse()) {
    ranked.add(vertex);
    for (const next of successors.get(vertex)?.filter((successor) => !ranked.has(successor)) ??
      []) {
      ranks.set(next, Math.max(ranks.get(next) ?? 0, (ranks.get(vertex) ?? 0) + 1));
    }
  }
  return ranks;
}

/**
 * Of the ways back to one vertex the shortest comes first, so that they do not cross.
 * @param {Link[]} links
 * @param {(vertex: Vertex) => number} rankOf
 */
function withLoopsNested(links, rankOf) {
  const isUpward = (/** @type {Link} */ link) => rankOf(link.from) > rankOf(link.to);
  /** @type {Map<Vertex, Link[]>} */
  const loops = new Map();
  for (const link of links.filter(isUpward).sort((a, b) => rankOf(a.from) - rankOf(b.from))) {
    entry(loops, link.to, () => []).push(link);
  }
  return links.map((link) => (isUpward(link) && loops.get(link.to)?.shift()) || link);
}

/**
 * Columns never cross, so that they can be placed from left to right.
 * @param {Slot[]} row
 */
function orderAndAlign(row) {
  for (const slot of row) slot.parents.sort((a, b) => a.order - b.order);
  const firstParent = (/** @type {Slot} */ slot) =>
    slot.parents[0]?.order ?? Number.MAX_SAFE_INTEGER;
  row.sort((a, b) => firstParent(a) - firstParent(b));
  let taken = -1;
  row.forEach((slot, order) => {
    slot.order = order;
    const parent = slot.parents.find((candidate) => candidate.order > taken);
    if (!parent) return;
    taken = parent.order;
    slot.column = parent.column;
    slot.column.push(slot);
  });
}

/**
 * Puts each column as far left as its neighbours allow, and returns the width.
 * @param {Slot[][]} rows
 */
function placeAcross(rows) {
  const neighbours = new Map(rows.flatMap((row) => row.map((slot, at) => [slot, row[at - 1]])));
  /** @type {Map<Slot[], number>} */
  const placed = new Map();
  /** @type {(slot: Slot) => number} */
  const leastX = (slot) => {
    const neighbour = neighbours.get(slot);
    return slot.left + (neighbour ? xOf(neighbour) + neighbour.right + SLOT_GAP : CANVAS_MARGIN);
  };
  /** @type {(slot: Slot) => number} */
  const xOf = ({ column }) => entry(placed, column, () => Math.max(...column.map(leastX)));
  let width = 0;
  for (const slot of rows.flat()) {
    slot.x = xOf(slot);
    width = Math.max(width, slot.x + slot.right);
  }
  return width + CANVAS_MARGIN;
}

/**
 * Returns the height.
 * @param {Slot[][]} rows
 */
function placeDown(rows) {
  let y = 0;
  for (const row of rows) {
    const turns = row.some((slot) => slot.parents.some((parent) => parent.x !== slot.x));
    y += ROW_PITCH + (turns ? TURNING_ROOM : 0);
    for (const slot of row) slot.y = y;
  }
  return y + ROW_PITCH + CANVAS_MARGIN;
}
