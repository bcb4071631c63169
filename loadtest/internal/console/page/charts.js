// A small chart of the last minute.
import { draw } from './dom.js';

/** @typedef {import('./types.js').Traffic} Traffic */

export const SPAN_MS = 60000;
const GAP_MS = 3000;

/**
 * The least round number that is at or above n.
 * @param {number} n
 */
function roundUp(n) {
  const power = 10 ** Math.floor(Math.log10(n));
  return power * ([1, 1.2, 1.6, 2, 3, 4, 5, 8].find((step) => step * power >= n) ?? 10);
}

/**
 * Draws a line for each key, from zero up to a labelled rule.
 * @param {Element} svg
 * @param {{at: number, traffic: Traffic}[]} history
 * @param {(keyof Traffic)[]} keys
 * @param {(n: number) => string} format
 */
export function chart(svg, history, keys, format) {
  const { width, height } = svg.getBoundingClientRect();
  const top = 0.9 * parseFloat(getComputedStyle(svg).fontSize);
  const latest = history[history.length - 1].at;
  const most = roundUp(Math.max(10, ...history.flatMap(({ traffic }) => keys.map((key) => traffic[key]))));
  const x = (/** @type {number} */ at) => width - ((latest - at) / SPAN_MS) * width;
  const y = (/** @type {number} */ value) => height - (value / most) * (height - top);

  const lines = keys.map((key) => {
    // With no answers there is no latency, which is not a latency of zero.
    const points = history.filter(({ traffic }) => traffic[key] || !key.endsWith('_ms'));
    const d = points.map(({ at, traffic }, i) => `${i && at - points[i - 1].at < GAP_MS ? 'L' : 'M'}${x(at)} ${y(traffic[key])}`).join('');
    return draw('path', { class: key, d });
  });
  const rules = [0, most].map((value) => draw('line', { x1: 0, x2: width, y1: y(value), y2: y(value) }));
  svg.replaceChildren(...rules, draw('text', { x: 0, y: top - 3 }, format(most)), ...lines);
}
