// The mystery panel: draw an incident, name it, mend it.
import { attempt, call } from './api.js';
import { callIfAgreed } from './confirm.js';
import { settingKnob } from './controls.js';
import { byId, count, field, make, write } from './dom.js';

/** @typedef {import('./mystery-types.js').Mystery} Mystery */

/** A check takes up to four measurements. */
const CHECK_PATIENCE_MS = 60000;

/** @type {import('./types.js').Catalog} */
let known;

/** @param {string} name */
const causeOf = (name) => known.causes.find((cause) => cause.name === name);

/**
 * @param {string} id
 * @param {() => Promise<unknown>} work
 */
function onSubmit(id, work) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    attempt(byId(id), work);
  };
}

/** @param {import('./types.js').Catalog} catalog */
export function setUpMystery(catalog) {
  known = catalog;
  const options = (/** @type {string[]} */ names) => [make('option', { value: '' }, 'Choose…'), ...names.map((name) => make('option', {}, name))];
  byId('resource').append(...options(catalog.resources));
  byId('cause').append(...options(catalog.causes.map(({ name }) => name)));
  byId('cause').onchange = () => write(byId('meaning'), causeOf(field('cause').value)?.meaning ?? '');

  onSubmit('draw', () => callIfAgreed('POST', 'mystery', field('seed').value ? { seed: field('seed').valueAsNumber } : {}));
  onSubmit('guess', () => call('POST', 'mystery/answer', { resource: field('resource').value, cause: field('cause').value }));
  byId('recovered').onclick = () => attempt(byId('recovered'), check);
  byId('end-mystery').onclick = () => attempt(byId('end-mystery'), () => callIfAgreed('POST', 'mystery/end'));
}

async function check() {
  byId('recovery').replaceChildren(make('p', {}, 'Measuring for 5 to 10 s. The check may make the fault worse for a moment…'));
  try {
    showRecovery(await call('POST', 'mystery/check', undefined, CHECK_PATIENCE_MS));
  } catch (error) {
    showRecovery(undefined);
    throw error;
  }
  byId('recovery').scrollIntoView({ block: 'nearest' });
}

/** @param {Mystery['recovery']} recovery */
function showRecovery(recovery) {
  if (!recovery) return byId('recovery').replaceChildren();
  const { finding, mended, headline, explanation, goodput, target } = recovery;
  const unknown = finding === 'cannot_tell';
  const [className, mark] = mended ? ['good', '✓'] : ['bad', '✗'];
  byId('recovery').replaceChildren(
    unknown ? make('p', {}, make('b', {}, headline)) : make('p', { className }, make('b', {}, `${mark} ${headline}`)),
    make('p', {}, explanation),
    make('p', { className: 'quiet', hidden: unknown }, `At the last check, goodput was ${count(goodput)} a second. The target is ${count(target)}.`));
}

/** What the panel shows. It is drawn again only on a change, so that a control keeps the focus. */
let shown = { incident: '', recovery: '' };

/** @param {import('./types.js').State} state */
export function showMystery({ mystery }) {
  const now = { incident: mystery ? `${mystery.started} ${!!mystery.guess}` : '', recovery: JSON.stringify(mystery?.recovery ?? null) };
  if (now.incident !== shown.incident) showIncident(mystery);
  if (now.incident !== shown.incident || now.recovery !== shown.recovery) showRecovery(mystery?.recovery);
  shown = now;
}

/** @param {Mystery | null} mystery */
function showIncident(mystery) {
  /** @type {HTMLFormElement} */ (byId('guess')).reset();
  write(byId('meaning'), '');
  byId('draw').hidden = !!mystery;
  byId('incident').hidden = !mystery;
  if (!mystery) return;
  write(byId('incident-title'), `Mystery ${mystery.seed}`);
  write(byId('story'), mystery.story);
  byId('guess').hidden = !!mystery.guess;
  byId('answered').hidden = !mystery.guess;
  showAnswer(mystery);
}

/** @param {Mystery} mystery */
function showAnswer({ guess, truth, diagnosis, ruled_out: ruledOut = [], settings, target = 0 }) {
  if (!guess || !truth) return;
  const right = guess.resource === truth.resource && guess.cause === truth.cause;
  const cause = causeOf(truth.cause);
  byId('truth').replaceChildren(
    make('p', { className: right ? 'good' : 'bad' }, make('b', {}, `${right ? '✓ Right' : '✗ Wrong'}. You said ${guess.resource}, ${guess.cause}.`)),
    make('ul', { id: 'ruled-out', hidden: right }, ...ruledOut.map((reason) => make('li', {}, reason))),
    make('p', {}, make('b', {}, `It is ${truth.resource}, ${truth.cause}. `), `${cause?.meaning}. `,
      cause?.lab ? make('a', { href: `course/labs/${cause.lab}.html`, target: '_blank' }, `Read the lesson ${cause.lab}.`) : ''),
    make('p', { className: 'quiet' }, `Measured: ${diagnosis?.evidence}`),
    make('p', {}, `Remove the cause, so that at least ${count(target)} requests a second succeed.`));
  const changed = known.settings.filter(({ name, world }) => !world && settings?.[name]);
  byId('suspects').replaceChildren(make('h2', {}, 'Settings that this mystery changed'),
    ...changed.map((setting) => settingKnob(setting, setting.name.replace('order.', '').replaceAll(/[._]/g, ' '))));
}
