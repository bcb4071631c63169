// Calls to the console's routes, and the line on which their refusals show.
import { byId, write } from './dom.js';
import { untilChange } from './situation.js';

/** A refusal by the server, as against no answer at all. */
export class Refusal extends Error {
  status = 0;
  /** Identifies the run, mystery or hold that a question is about. */
  about = '';
}

/** @param {string} token Anything in it that a header cannot carry is dropped. */
export const keepToken = (token) => localStorage.setItem('token', token.replaceAll(/[^!-~]/g, ''));

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @param {number} [patience] In milliseconds.
 * @returns {Promise<any>}
 */
export async function call(method, path, body, patience = 30000) {
  const response = await fetch(`api/${path}`, {
    method,
    headers: { 'Content-Type': 'application/json', Authorization: `Bearer ${localStorage.getItem('token') ?? ''}` },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(patience),
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Refusal(answer.detail), { status: response.status, about: response.headers.get('Headroom-About') ?? '' });
  return answer;
}

let stillTrue = () => true;

/**
 * Shows a message until the next one, or until the load, a setting or the health of a service changes.
 * @param {string} text
 * @param {boolean} [bad]
 * @param {Node[]} more
 */
export function say(text, bad = false, ...more) {
  Object.assign(byId('message'), { textContent: bad ? `⚠ ${text}` : text, className: bad ? 'bad' : '' }).append(...more);
  stillTrue = untilChange();
}

/**
 * Marks the message as being about the last reading, so that it goes even if a change comes before the next.
 * @param {() => boolean} [holds] It also goes when this is false.
 */
export function dateMessage(holds = () => true) {
  const unchanged = untilChange(true);
  stillTrue = () => unchanged() && holds();
}

/** @type {Map<HTMLElement, () => boolean>} */
const complaints = new Map();

/**
 * Shows an error in an element of its own, for as long as say would.
 * @param {HTMLElement} element
 * @param {unknown} error
 */
export function complainIn(element, error) {
  write(element, `⚠ ${reasonOf(error)}`);
  complaints.set(element, untilChange());
}

export function dropOldMessage() {
  if (!stillTrue()) say('');
  for (const [element, holds] of complaints) {
    if (holds()) continue;
    write(element, '');
    complaints.delete(element);
  }
}

/**
 * Does what a control asks, once at a time, and says why if it fails.
 * @param {HTMLElement} control
 * @param {() => Promise<unknown>} work
 */
export async function attempt(control, work) {
  if (control.ariaBusy === 'true') return;
  control.ariaBusy = 'true';
  say('');
  try {
    await work();
  } catch (error) {
    complain(error);
  } finally {
    control.ariaBusy = 'false';
  }
}

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof Refusal ? error.message : 'The console did not answer.');

/** @param {unknown} error */
export const complain = (error) => say(reasonOf(error), true);
