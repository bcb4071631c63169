// The first lesson: a stack that copes until payment slows down.
import { attempt, call } from './api.js';
import { callIfAgreed } from './confirm.js';
import { byId, write } from './dom.js';

const SETTINGS = { 'order.checkout.mode': 'one_tx', 'order.pool.size': '10', 'order.pool.acquire_timeout': '1s', 'order.payment.permits': '100' };
const LOAD = { checkout: 100, reads: 20, summaries: 10 };

let usualLatency = '';
let allAnswer = true;

/** @param {import('./types.js').Catalog} catalog */
export function setUpFirstLesson({ settings }) {
  usualLatency = settings.find(({ name }) => name === 'payment.latency')?.default ?? '';
  byId('first-lesson').onclick = () => attempt(byId('first-lesson'), async () => {
    try {
      if (!(await callIfAgreed('POST', 'reset'))) return;
    } catch (error) {
      if (allAnswer) throw error; // or else go on, since the lesson may not need the service that is down
    }
    await call('PATCH', 'settings', SETTINGS);
    await call('PUT', 'load', LOAD);
  });
}

/**
 * Returns the next step, for as long as the stack is set up as the lesson has it.
 * @param {import('./types.js').State} state
 */
function nextStep({ settings, started, load, down }) {
  if (!settings || !load.checkout || !load.reads || down.length) return '';
  if (Object.entries(SETTINGS).some(([name, value]) => settings[name] !== value)) return '';
  return settings['payment.latency'] === (started['payment.latency'] ?? usualLatency)
    ? 'Each checkout keeps one of the 10 database connections while it calls payment. Move the latency of payment to 200ms, and watch the reads.'
    : 'Reads never call payment, but they need the same 10 connections as checkouts. Press Diagnose. Then set checkout mode to split_tx.';
}

/** @param {import('./types.js').State} state */
export function showFirstLesson(state) {
  allAnswer = !state.down.length;
  write(byId('step'), nextStep(state));
}
