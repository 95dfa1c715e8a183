// Scales, and the frame of a plot.
import { svg } from "./dom.js";
import { numberText } from "./format.js";

/**
 * @typedef {object} Scale
 * @property {(value: number) => number} share How far along the axis a value is, from 0 to 1.
 * @property {number[]} ticks
 * @property {(value: number) => string} text
 * @property {string} [title]
 */

const PLOT_MARGIN = { left: 64, right: 22, top: 12, bottom: 42 };

/**
 * Values of zero, which have no logarithm, are put at the low end.
 * @param {number[]} values
 * @param {(value: number) => string} text
 * @returns {Scale}
 */
export function logScale(values, text) {
  const positive = values.filter((value) => value > 0).sort((a, b) => a - b);
  const [least, most] = [positive.at(0) ?? 1, positive.at(-1) ?? 1];
  const first = Math.floor(Math.log10(least));
  const decades = Math.log10(most / least);
  const stride = Math.max(1, Math.ceil(decades / 6));
  const factors = decades < 2 ? [1, 2, 5] : [1];
  const round = Array.from({ length: 9 }, (_, at) => 10 ** (first + at * stride)).flatMap((power) =>
    factors.map((factor) => factor * power),
  );
  const low = round.findLast((tick) => tick <= least) ?? least;
  const high = round.find((tick) => tick >= most && tick > low) ?? 10 * most;
  return {
    share: (value) => Math.max(0, Math.log(value / low) / Math.log(high / low)),
    ticks: round.filter((tick) => tick >= low && tick <= high),
    text,
  };
}

/**
 * @param {number} count
 * @returns {Scale}
 */
export function countScale(count) {
  const decade = 10 ** Math.floor(Math.log10(Math.max(1, count / 6)));
  const stride = decade * ([1, 2, 5].find((factor) => count / (factor * decade) <= 6) ?? 10);
  const ticks = Array.from({ length: Math.floor(count / stride) + 1 }, (_, at) => at * stride);
  return { share: (value) => value / count, ticks, text: numberText };
}

/**
 * A drawing with a grid and labelled axes, and the functions that place values in it.
 * @param {{ label: string, width: number, height: number, across: Scale, up: Scale }} options
 */
export function plotFrame({ label, width, height, across, up }) {
  const { left, top } = PLOT_MARGIN;
  const [right, bottom] = [width - PLOT_MARGIN.right, height - PLOT_MARGIN.bottom];
  const x = (/** @type {number} */ value) => left + across.share(value) * (right - left);
  const y = (/** @type {number} */ value) => bottom - up.share(value) * (bottom - top);
  const middle = { "text-anchor": "middle" };
  const element = svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": label },
    across.ticks.map((tick) => [
      svg("path", { class: "grid", d: `M${x(tick)} ${top}V${bottom}` }),
      svg("text", { x: x(tick), y: bottom + 17, ...middle }, across.text(tick)),
    ]),
    up.ticks.map((tick) => [
      svg("path", { class: "grid", d: `M${left} ${y(tick)}H${right}` }),
      svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, up.text(tick)),
    ]),
    svg("text", { x: (left + right) / 2, y: height - 5, ...middle }, across.title),
    svg(
      "text",
      { transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)`, ...middle },
      up.title,
    ),
  );
  return { element, x, y, left, right, top, bottom };
}
