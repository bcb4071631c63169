// A control for one setting, made from its declaration.
import { reasonOf } from './api.js';
import { make, write } from './dom.js';
import { lastFreshStart, readSince, untilChange } from './situation.js';

/** @typedef {import('./types.js').Setting} Setting */

/** A slider stops at those of these that its setting allows, and at its default, its first value and its value. */
const STOPS = {
  int: '0 1 2 4 6 8 10 12 16 20 24 32 40 50 60 80 100 120 160 200 400',
  float: '0 0.01 0.05 0.1 0.25 0.5 0.75 1',
  duration: '0s 5ms 10ms 20ms 50ms 100ms 200ms 300ms 400ms 600ms 800ms 1s 2s 5s 10s 30s',
};

/** @type {Record<string, number>} */
const UNITS = { h: 3600e3, m: 60e3, s: 1e3, ms: 1, µs: 1e-3, ns: 1e-6, '': 1 };

/**
 * The size of a number, or of a Go duration in milliseconds.
 * @param {string} text
 */
export const size = (text) => [...text.matchAll(/([\d.]+)([a-zµ]*)/g)].reduce((sum, [, n, unit]) => sum + Number(n) * UNITS[unit], 0);

/**
 * @param {Setting} setting
 * @param {string} label
 * @param {(value: string) => Promise<unknown>} send
 * @param {boolean} [typed] Take any value as text, and not from a slider.
 */
export function knob(setting, label, send, typed = false) {
  const { input, read, fill } = control(setting, typed);
  const isText = input.type === 'text';
  Object.assign(input, { name: setting.name, ariaLabel: label, ariaDescription: setting.help });
  const output = make('output');
  const reason = make('small', { className: 'reason', role: 'alert' });
  const help = make('small', { className: 'help quiet' }, setting.help, typed ? ` The default is ${setting.default || 'empty'}.` : '');
  const element = make('label', { className: 'knob' }, make('span', {}, label), input, ...(input.type === 'range' ? [output] : []), reason, help);

  /** The stack's value. */
  let actual = setting.default;
  /** The value that Reset returns to. */
  let usual = setting.default;
  /** The control keeps what the user gave it until the page has a state from after this moment. */
  let keepUntil = 0;
  /** The user has moved or typed, and nothing has been sent for it. */
  let unsent = false;
  /** The last value that was sent was not taken. */
  let refused = false;
  let reasonHolds = () => true;
  let sending = Promise.resolve();

  const echo = (/** @type {string} */ value) => {
    write(output, value);
    if (input.type === 'range') input.ariaValueText = value;
    element.classList.toggle('changed', value !== usual);
  };
  const explain = (/** @type {string} */ text) => {
    write(reason, text.replace(`${setting.name}: `, ''));
    input.ariaInvalid = String(isText && !!text);
    reasonHolds = untilChange();
  };
  const discard = () => {
    keepUntil = 0;
    unsent = refused = false;
    explain('');
  };

  // Changes are sent in order, and one that has been overtaken is skipped.
  function commit() {
    const value = read();
    unsent = false;
    sending = sending.then(async () => {
      if (value !== read()) return;
      const refusal = await send(value.trim()).then(() => '', reasonOf);
      if (value !== read()) return;
      refused = !!refusal;
      explain(refusal);
      if (refusal && document.activeElement === input) reason.scrollIntoView({ block: 'nearest' });
      // Refused text stays, to be corrected. Any other control goes back to the stack's value.
      if (!refusal || !isText) keepUntil = performance.now();
    });
  }

  input.addEventListener('input', () => {
    keepUntil = Infinity;
    unsent = true;
    if (!isText) echo(read());
  });
  input.addEventListener('change', commit);
  // The browser reports no change for a slider that is let go where it began. If it has one to report, that comes first.
  for (const event of input.type === 'range' ? ['pointerup', 'pointercancel'] : []) {
    input.addEventListener(event, () => setTimeout(() => unsent && (read() === actual ? discard() : commit())));
  }
  input.addEventListener('blur', () => read() === actual && discard());
  element.addEventListener('keydown', ({ key }) => {
    if (key === 'Escape') discard();
    if (key === 'Enter' && refused) commit(); // the browser reports no change for the same text
  });

  let knownStart = '';

  /**
   * @param {string} value
   * @param {boolean} disabled
   * @param {string} [started] The value that the service started with.
   */
  function update(value, disabled, started = setting.default) {
    usual = started;
    actual = value;
    input.disabled = disabled;
    if (knownStart !== lastFreshStart()) discard();
    knownStart = lastFreshStart();
    if (refused && !reasonHolds()) {
      // Refused text goes with its reason, unless it is being corrected.
      if (document.activeElement === input) explain('');
      else discard();
    }
    if (isText) echo(value);
    if (!readSince(keepUntil)) return;
    if (read() !== value) fill(value, usual);
    echo(value);
  }
  return { element, update, read };
}

/**
 * @param {Setting} setting
 * @param {boolean} typed
 * @returns {{input: HTMLInputElement | HTMLSelectElement, read: () => string, fill: (value: string, usual: string) => void}}
 */
function control({ type, choices = [], min = '0', max = '0', default: declared }, typed) {
  if (type === 'bool') {
    const input = make('input', { type: 'checkbox' });
    return { input, read: () => String(input.checked), fill: (value) => (input.checked = value === 'true') };
  }
  if (type === 'choice') {
    const input = make('select', {}, ...choices.map((choice) => make('option', {}, choice)));
    return { input, read: () => input.value, fill: (value) => (input.value = value) };
  }
  if (type === 'text' || typed) {
    const input = make('input', { type: 'text', autocapitalize: 'off', autocomplete: 'off', spellcheck: false });
    return { input, read: () => input.value, fill: (value) => (input.value = value) };
  }
  const input = make('input', { type: 'range' });
  /** @type {string[]} */
  let stops = [];
  return {
    input,
    read: () => stops[Number(input.value)],
    fill(value, usual) {
      const allowed = STOPS[type].split(' ').filter((stop) => size(min) <= size(stop) && size(stop) <= size(max));
      stops = [...new Set([...allowed, declared, usual, value])].sort((a, b) => size(a) - size(b));
      input.max = String(stops.length - 1);
      input.value = String(stops.indexOf(value));
    },
  };
}
