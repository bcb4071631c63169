// The status line, and what needs a person's attention. All of it comes from the state alone.
import { attempt, call } from './api.js';
import { byId, make, write } from './dom.js';

/** @typedef {import('./types.js').State} State */

/**
 * @param {string} text
 * @param {boolean} bad
 */
export function showStatus(text, bad) {
  write(byId('status'), bad ? `⚠ ${text}` : text);
  byId('status').classList.toggle('bad', bad);
}

/** @param {State} state */
function activity({ kind, lab, variant, running }) {
  if (kind === 'run' || running) return `Running ${lab || running}: ${variant || 'starting a new stack…'}`;
  return { hold: `Holding ${lab}: ${variant}`, mystery: `Mystery ${lab}`, console: 'Live, under the console’s load' }[kind] ?? 'Live';
}

/**
 * @param {string} label
 * @param {() => Promise<unknown>} work
 */
function button(label, work) {
  const element = make('button', { type: 'button' }, label);
  element.onclick = () => attempt(element, work);
  return element;
}

/**
 * @param {string} id
 * @param {string} text
 * @param {HTMLElement[]} buttons
 */
const notice = (id, text, ...buttons) => make('div', { id, className: 'notice' }, make('p', {}, text), ...buttons);

/** @param {import('./types.js').Loss} loss */
function describeLoss({ service, restarted, settings }) {
  const what = restarted ? `${service} restarted and lost` : `${service} did not answer for a while, and missed`;
  const list = Object.entries(settings ?? {}).map(([name, value]) => `${name.slice(service.length + 1)} = ${value}`).join(', ');
  return list ? `${what} these settings: ${list}.` : `${what} the mystery’s settings.`;
}

let shown = '';

/** @param {State} state */
export function showNotices(state) {
  const { down, restarted, lost, trouble, stopped_load: rates } = state;
  if (down.length) showStatus(`${down.join(', ')} ${down.length > 1 ? 'do' : 'does'} not answer`, true);
  else if (restarted.length) showStatus(`${restarted.join(', ')} just restarted. ${activity(state)}`, true);
  else showStatus(activity(state), false);

  // Buttons that are made again at each reading would lose the keyboard's focus.
  const now = JSON.stringify([lost, trouble, rates]);
  if (now === shown) return;
  shown = now;
  const notices = [];
  if (lost.length) {
    notices.push(notice('lost', lost.map(describeLoss).join(' '),
      button('Set them again', () => call('POST', 'lost')), button('Dismiss', () => call('DELETE', 'lost'))));
  }
  if (trouble) {
    const again = Object.keys(rates ?? {}).length ? [button('Start it again', () => call('PUT', 'load', rates ?? {}))] : [];
    notices.push(notice('stopped', `The load stopped: ${trouble}.`, ...again, button('Dismiss', () => call('PUT', 'load', {}))));
  }
  byId('notices').replaceChildren(...notices);
}
