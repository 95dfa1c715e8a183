// Draws a witness automaton as far as the current step has grown it.
/** @import { Automaton, Folding, Link, Vertex } from "./automaton.js" */
/** @import { Slot } from "./graph-layout.js" */
/** @import { Edge } from "./types.js" */
import { classes, fill, html, svg } from "./dom.js";
import { clamp, countText, shortened } from "./format.js";
import { layOut } from "./graph-layout.js";
import { iconButton, legend } from "./parts.js";
import { keepInSight } from "./virtual-list.js";

/** Of the graph's monospaced text, in pixels. */
const CHARACTER_WIDTH = 7;
const VERTEX_HEIGHT = 22;
const MAX_LABEL_LENGTH = 44;
/** For a label with no other beside it. */
const MAX_LONE_LABEL_LENGTH = 72;
const MAX_NAME_LENGTH = 12;
const ZOOM_FACTOR = 1.25;

export class GraphPane {
  #automaton;
  #folding;
  #describe;
  #onPick;
  #step = 0;
  #zoom = 1;
  #version = -1;
  /** @type {Vertex[]} */
  #vertexOf = [];
  /** @type {Map<Vertex, { element: SVGElement, slot: Slot }>} */
  #vertices = new Map();
  /** @type {Map<Link, SVGElement>} */
  #links = new Map();
  #size = { width: 0, height: 0 };
  #canvas = svg("svg", { class: "graph", role: "group", "aria-label": "Witness automaton" });
  #scroller = html("div", { class: "scroller", tabindex: 0 }, this.#canvas);
  #notice = html("p", "notice");

  /**
   * @param {Automaton} automaton
   * @param {Folding} folding
   * @param {(edge: Edge) => { text: string, line?: number }} describe
   * @param {(step: number) => void} onPick
   */
  constructor(automaton, folding, describe, onPick) {
    this.#automaton = automaton;
    this.#folding = folding;
    this.#describe = describe;
    this.#onPick = onPick;
    const keys = legend([
      ["pill solid blue", "Current state"],
      ["pill double violet", "Paths merge"],
      ["grey", "Folded"],
    ]);
    const zoom = html(
      "div",
      "joined",
      iconButton("minus", "Zoom out", () => this.#zoomBy(1 / ZOOM_FACTOR)),
      iconButton("plus", "Zoom in", () => this.#zoomBy(ZOOM_FACTOR)),
    );
    this.element = html(
      "div",
      "panel",
      this.#notice,
      this.#scroller,
      html("div", "pane-foot", keys, zoom),
    );
  }

  /**
   * @param {number} step
   * @param {number} [focus] The state to bring into sight, if not the current one.
   */
  show(step, focus) {
    this.#step = step;
    const edge = this.#automaton.edgeAt(step);
    const state = edge?.to ?? this.#automaton.start;
    const isSink = this.#automaton.states[state].role === "sink";
    const middle = focus ?? (isSink && edge ? edge.from : state);
    const isDrawn = this.#vertices.has(this.#vertexOf[middle]) && !this.#vertexOf[middle].isCut;
    if (this.#version !== this.#folding.version() || !isDrawn) this.#draw(middle);

    let current = this.#vertexOf[state];
    for (const [link, element] of this.#links) {
      const isTaken = edge !== undefined && link.edges.includes(edge);
      if (isTaken) current = link.to;
      element.classList.toggle("current", isTaken);
      element.classList.toggle("future", link.birth > step);
    }
    for (const [vertex, { element }] of this.#vertices) {
      element.classList.toggle("current", vertex === current);
      element.classList.toggle("future", vertex.birth > step && vertex !== current);
    }
    const { x = 0, y = 0 } = this.#vertices.get(this.#vertexOf[middle])?.slot ?? {};
    const { scrollLeft, clientWidth } = this.#scroller;
    keepInSight(this.#scroller, y * this.#zoom, VERTEX_HEIGHT);
    const across = x * this.#zoom;
    this.#scroller.scrollLeft = clamp(scrollLeft, across - clientWidth / 2, across - 80);
  }

  /** @param {number} factor */
  #zoomBy(factor) {
    this.#zoom = clamp(this.#zoom * factor, 0.2, 2);
    this.#resize();
    this.show(this.#step);
  }

  #resize() {
    const { width, height } = this.#size;
    this.#canvas.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.#canvas.setAttribute("width", `${width * this.#zoom}`);
    this.#canvas.setAttribute("height", `${height * this.#zoom}`);
  }

  /** @param {number} focus */
  #draw(focus) {
    const { vertexOf, vertices, links } = this.#automaton.picture(this.#folding, focus);
    const extent = (/** @type {Vertex} */ vertex) => {
      const { left, right, remark } = this.#shape(vertex);
      return /** @type {[number, number]} */ ([left, right + textWidth(remark)]);
    };
    const layout = layOut(
      vertices,
      links,
      extent,
      (link) => textWidth(this.#label(link).join(" ")) + 10,
    );
    this.#version = this.#folding.version();
    this.#vertexOf = vertexOf;
    this.#links = new Map(layout.routes.map((route) => [route.link, this.#link(route)]));
    this.#vertices = new Map(
      vertices.map((vertex) => {
        const slot = layout.slotOf(vertex);
        return [vertex, { slot, element: this.#vertex(vertex, slot) }];
      }),
    );
    fill(
      this.#canvas,
      [...this.#links.values()],
      [...this.#vertices.values()].map((vertex) => vertex.element),
    );
    const isPart = vertices.some((vertex) => vertex.isCut);
    const total = countText(vertexOf.length, "state");
    fill(
      this.#notice,
      isPart && `This is a part of ${total}. Step on, or choose a state with “…”, to see more.`,
    );
    this.#size = layout;
    this.#resize();
  }

  /** @param {Vertex} vertex */
  #shape({ state, group, size, isCut }) {
    const { name, role, invariant } = this.#automaton.states[state];
    const more = isCut ? " …" : "";
    if (group >= 0) {
      const text = `▸ ${shortened(this.#folding.name(group), MAX_LABEL_LENGTH)}${more}`;
      return { text, left: 20, right: textWidth(text) - 4, remark: ` ${countText(size, "state")}` };
    }
    const text = role === "sink" ? "sink" : shortened(name, MAX_NAME_LENGTH) + more;
    const half = Math.max(VERTEX_HEIGHT, textWidth(text) + 14) / 2;
    const words = [role === "entry" && "entry", role === "goal" && "violation", invariant];
    const remark = shortened(words.filter(Boolean).join(": "), MAX_LABEL_LENGTH);
    return { text, left: half, right: half, remark: remark && ` ${remark}` };
  }

  /**
   * @param {Vertex} vertex
   * @param {Slot} slot
   */
  #vertex(vertex, { x, y }) {
    const { name, role, invariant } = this.#automaton.states[vertex.state];
    const { text, left, right, remark } = this.#shape(vertex);
    const isGroup = vertex.group >= 0;
    const isMerge = !isGroup && this.#automaton.merges.has(vertex.state);
    const outline = (/** @type {number} */ grown) => {
      const [width, height] = [left + right + 2 * grown, VERTEX_HEIGHT + 2 * grown];
      return svg("rect", {
        x: x - left - grown,
        y: y - height / 2,
        width,
        height,
        rx: isGroup ? 4 : height / 2,
      });
    };
    const onclick = () => {
      if (isGroup) this.#folding.open(vertex.group);
      if (isGroup || vertex.isCut) this.show(this.#step, vertex.state);
      else if (Number.isFinite(vertex.birth)) this.#onPick(vertex.birth);
    };
    return svg(
      "g",
      { class: classes("vertex", isGroup ? "group" : role, isMerge && "merge"), onclick },
      svg("title", {}, isGroup ? "Unfold" : [name, invariant].filter(Boolean).join(": ")),
      isMerge && outline(3),
      outline(0),
      svg("text", { class: "name", x: x + (right - left) / 2, y }, text),
      remark &&
        svg(
          "text",
          { class: classes("remark", !isGroup && invariant && "invariant"), x: x + right + 8, y },
          remark.trim(),
        ),
    );
  }

  /** @param {Link} link */
  #label({ edges, from }) {
    const length = from.links.length > 2 ? MAX_LABEL_LENGTH : MAX_LONE_LABEL_LENGTH;
    const { text, line } = this.#describe(edges[0]);
    const others = edges.length > 1 ? ` (+${edges.length - 1})` : "";
    return [`${line ?? ""}`, shortened(text.replace(/\s+/g, " "), length) + others];
  }

  /** @param {{ link: Link, label: Slot, slots: Slot[] }} route */
  #link({ link, label, slots }) {
    const [line, text] = this.#label(link);
    const { step } = link.edges[0];
    return svg(
      "g",
      {
        class: classes("edge", step === undefined && "detour"),
        onclick: () => this.#onPick(step ?? link.birth),
      },
      svg(
        "title",
        {},
        link.edges
          .slice(0, 10)
          .map((edge) => this.#describe(edge).text)
          .join("\n"),
      ),
      svg("path", { d: link.from === link.to ? loopPath(slots) : linkPath(slots) }),
      slots[0].y > label.y && svg("path", { d: `M${label.x} ${label.y - 3}${arrowhead(-1)}` }),
      svg(
        "text",
        { x: label.x + 10, y: label.y },
        line && svg("tspan", "remark", `${line} `),
        text,
      ),
    );
  }
}

/** @param {string} text */
function textWidth(text) {
  return text.length * CHARACTER_WIDTH;
}

/**
 * A line that runs straight through each row and turns between rows, with an arrowhead.
 * @param {Slot[]} slots
 */
function linkPath(slots) {
  const sign = Math.sign(slots[1].y - slots[0].y);
  const half = (sign * VERTEX_HEIGHT) / 2;
  // A link that runs upwards meets its vertices off their middle, apart from those that run down.
  const shift = sign < 0 ? 8 : 0;
  let path = `M${slots[0].x + shift} ${slots[0].y + half}`;
  slots.slice(1).forEach(({ x, y }, before) => {
    const isLast = before === slots.length - 2;
    const from = { x: slots[before].x + (before ? 0 : shift), y: slots[before].y + half };
    const to = { x: x + (isLast ? shift : 0), y: y - half - (isLast ? 4 * sign : 0) };
    const middle = (from.y + to.y) / 2;
    path += `C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${to.y}V${isLast ? y - half : y + half}`;
  });
  return path + arrowhead(sign);
}

/** @param {Slot[]} slots A vertex and its label. */
function loopPath([vertex, label]) {
  const top = vertex.y + VERTEX_HEIGHT / 2;
  const down = `M${vertex.x + 8} ${top}C${label.x + 4} ${top} ${label.x + 4} ${label.y} ${label.x - 2} ${label.y}`;
  return `${down}S${vertex.x + 4} ${label.y} ${vertex.x + 4} ${top}${arrowhead(-1)}`;
}

/** @param {number} sign */
function arrowhead(sign) {
  return `m-3.5 ${-5 * sign}l3.5 ${5 * sign}l3.5 ${-5 * sign}`;
}
