// The first lesson: a stack that copes until payment slows down.
import { attempt, call } from './api.js';
import { callIfAgreed } from './confirm.js';
import { byId, write } from './dom.js';
import { size } from './knob.js';

const SETTINGS = { 'order.checkout.mode': 'one_tx', 'order.pool.size': '10', 'order.pool.acquire_timeout': '1s', 'order.payment.permits': '100' };
const LOAD = { checkout: 100, reads: 20, summaries: 10 };
/** The settings that the demo goes on to change. */
const MOVED = ['order.checkout.mode', 'order.pool.size'];

let usualLatency = '';
let allAnswer = true;
/** Whether Diagnose has been pressed since payment became slow. */
let diagnosed = false;

/** @param {import('./types.js').Catalog} catalog */
export function setUpFirstLesson({ settings }) {
  usualLatency = settings.find(({ name }) => name === 'payment.latency')?.default ?? '';
  byId('first-lesson').onclick = () => attempt(byId('first-lesson'), async () => {
    try {
      if (!(await callIfAgreed('POST', 'reset'))) return;
    } catch (error) {
      if (allAnswer) throw error; // or else go on, since the lesson may not need the service that is down
    }
    await call('PUT', 'load', LOAD); // first, so that no setting changes if the stack is taken
    await call('PATCH', 'settings', SETTINGS);
  });
  byId('diagnose').addEventListener('click', () => (diagnosed = true));
}

/**
 * Returns the next step of the opening demo in docs/teaching.md, for as long as the stack is set up as the demo has it.
 * @param {import('./types.js').State} state
 */
function nextStep({ settings, started, load, down }) {
  if (!settings || !load.checkout || !load.reads || down.length) return '';
  if (Object.entries(SETTINGS).some(([name, value]) => !MOVED.includes(name) && settings[name] !== value)) return '';
  const { 'order.checkout.mode': mode, 'order.pool.size': pool, 'payment.latency': latency } = settings;
  const slow = latency !== (started['payment.latency'] ?? usualLatency);
  diagnosed &&= slow;
  if (pool === SETTINGS['order.pool.size']) {
    if (mode !== 'one_tx') return '';
    if (!slow) return 'Each square of the pool is one of 10 database connections. Move the latency of payment to 200ms, and watch the reads.';
    return diagnosed ? 'Would more connections help? Move pool size to 32.' : 'Reads never call payment, but they need the same 10 connections as checkouts. Press Diagnose.';
  }
  if (!slow || Number(pool) < Number(SETTINGS['order.pool.size'])) return '';
  if (mode === 'split_tx') return 'Checkout now commits first, and then calls payment. Press Reset to end the lesson.';
  if (mode !== 'one_tx') return '';
  return size(latency) < size('600ms')
    ? 'Is a larger pool the fix? Move the latency of payment to 600ms.'
    : 'The speed of payment still decides how many connections we need. Set checkout mode to split_tx.';
}

/** @param {import('./types.js').State} state */
export function showFirstLesson(state) {
  allAnswer = !state.down.length;
  write(byId('step'), nextStep(state));
}
