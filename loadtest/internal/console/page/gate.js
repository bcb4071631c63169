// One gate, drawn as slots that fill and a queue that grows.
import { count, draw, make, time, write } from './dom.js';

/** @typedef {import('./types.js').Gate} Gate */

/**
 * Lays out n cells in an area, as large as they fit.
 * @param {number} n
 * @param {number} width
 * @param {number} height
 * @param {number} largest
 * @param {boolean} [even] Give each row the same number.
 */
function grid(n, width, height, largest, even) {
  let size = Math.floor(Math.min(largest, height));
  while (size > 3 && Math.floor(width / size) * Math.floor(height / size) < n) size--;
  const fit = Math.max(1, Math.floor(width / size));
  const columns = even ? Math.ceil(n / Math.ceil(n / fit)) : fit;
  const cells = Array.from({ length: Math.min(n, columns * Math.floor(height / size)) }, (_, i) => [(i % columns) * size, Math.floor(i / columns) * size]);
  return { size, cells };
}

/**
 * @param {string} title
 * @param {boolean} tall A tall card has its queue below its slots, and a short one beside them.
 */
export function gateCard(title, tall) {
  const span = (/** @type {string} */ className) => make('span', { className });
  const [flag, used, waiting, rejected, hold] = ['flag', 'count', 'waiting', 'rejected', 'hold'].map(span);
  const [free, held, queue] = ['free', 'held', 'queue'].map((name) => draw('path', { class: name }));
  const svg = draw('svg', { 'aria-hidden': 'true' });
  svg.append(free, held, queue);
  const [heading, notes] = [make('div', { className: 'line' }, make('h3', {}, title), used), make('div', { className: 'line notes' }, waiting, rejected, hold)];
  // A short card has no room for the flag beside its name.
  (tall ? used : waiting).before(flag);
  const element = make('article', { className: tall ? 'gate tall' : 'gate' }, heading, svg, notes);

  /** @param {Gate} gate */
  function paint(gate) {
    const { width, height } = svg.getBoundingClientRect();
    const area = tall ? [width, height * (gate.limit ? 0.42 : 1)] : [width * 0.62, height];
    const slots = grid(gate.limit || Math.max(gate.in_use, tall ? 120 : 40), area[0], area[1], tall ? 44 : 22, gate.limit > 0);
    const total = gate.limit || slots.cells.length;
    const filled = Math.min(slots.cells.length, Math.ceil((gate.in_use / total) * slots.cells.length));
    const side = slots.size - (slots.size > 8 ? 2 : 1);
    const squares = (/** @type {number[][]} */ cells) => cells.map(([x, y]) => `M${x} ${y}h${side}v${side}h${-side}z`).join('');
    held.setAttribute('d', squares(slots.cells.slice(0, filled)));
    free.setAttribute('d', gate.limit ? squares(slots.cells.slice(filled)) : '');

    const [left, top] = tall ? [0, area[1] + 2] : [area[0] + 4, 0];
    const dots = grid(gate.waiting, width - left, height - top, tall ? 14 : 11);
    queue.setAttribute('stroke-width', String(dots.size * 0.75));
    queue.setAttribute('d', dots.cells.map(([x, y]) => `M${left + x + dots.size / 2} ${top + y + dots.size / 2}h0`).join(''));
  }

  /**
   * @param {Gate | undefined} gate Missing if its service does not answer.
   * @param {boolean} down
   */
  function update(gate, down) {
    const full = !!gate?.full;
    element.classList.toggle('full', full);
    element.classList.toggle('down', down);
    write(flag, down ? 'NO ANSWER' : [full && 'FULL', gate?.breaker_open && 'BREAKER OPEN'].filter(Boolean).join(', '));
    write(used, gate ? `${count(gate.in_use)} of ${gate.limit ? count(gate.limit) : '∞'}` : '');
    write(waiting, gate?.waiting ? `${count(gate.waiting)} waiting` : '');
    write(rejected, gate && gate.rejected >= 0.5 ? `✕ ${count(gate.rejected)}/s` : '');
    write(hold, gate?.hold_ms ? `held ${time(gate.hold_ms)}` : '');
    svg.setAttribute('opacity', gate ? '1' : '0');
    if (gate) paint(gate);
  }
  return { element, update };
}
