// The Labs panel: the list of labs, the run that is on, and the dialog that the address names.
import { Refusal, attempt, reasonOf } from './api.js';
import { callIfAgreed } from './confirm.js';
import { byId, make, write } from './dom.js';
import { lessonPage } from './labs-lesson.js';
import { claimResult } from './labs-own.js';
import { resultPage } from './labs-result.js';
import { go, here, linkTo, onArrival } from './route.js';

const dialog = /** @type {HTMLDialogElement} */ (byId('lesson'));

/** @param {import('./types.js').Catalog} catalog */
export function setUpLabs({ labs }) {
  byId('lab-list').append(...labs.map(({ name, title }, i) => {
    const button = make('button', { type: 'button', name }, make('b', {}, `${i + 1}. ${name}`), make('span', { className: 'quiet' }, title));
    button.onclick = () => go({ tab: 'labs', lab: name });
    return make('li', {}, button);
  }));
  byId('stop-run').onclick = () => attempt(byId('stop-run'), () => callIfAgreed('POST', 'run/stop'));
  dialog.onclose = () => {
    if (!dialog.open && (here().lab || here().result)) go({ tab: 'labs' });
  };
  onArrival(showDialog);
}

/** Whether the dialog shows that the console did not answer. The next reading then loads its page again. */
let unanswered = false;

/** @param {import('./route.js').Place} place */
async function showDialog({ lab = '', result = '' }) {
  unanswered = false;
  if (!lab && !result) {
    dialog.close();
    byId('lesson-body').replaceChildren();
    return;
  }
  const address = location.search;
  const { title, content } = await (result ? resultPage(result) : lessonPage(lab)).catch((error) => {
    if (address === location.search) unanswered = !(error instanceof Refusal);
    return { title: 'This page cannot be shown', content: [make('p', { className: 'bad' }, reasonOf(error))] };
  });
  if (address !== location.search) return;
  write(byId('lesson-title'), title);
  byId('lesson-body').replaceChildren(...content);
  dialog.classList.toggle('result', !!dialog.querySelector('iframe'));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

/** @param {import('./labs-types.js').Progress} progress */
function describe({ variant, variants, name, title, loading }) {
  if (loading) return `Variant ${variant} of ${variants}, ${name}: ${title}`;
  if (variant === 0) return `Starting variant 1 of ${variants}…`;
  return `Variant ${variant} of ${variants} is done. ${variant < variants ? 'Starting the next one…' : 'Writing the result…'}`;
}

/** The end of a run that the panel shows. */
let shownEnd = '';

/** @param {import('./types.js').State} state */
export function showLabs({ running, progress, last_run: last, locked }) {
  if (unanswered) showDialog(here());
  const began = !!progress && (byId('run-status').hidden || byId('run-now').hidden);
  byId('run-status').hidden = !progress && !last;
  byId('run-now').hidden = !progress;
  if (progress) {
    write(byId('run-name'), `Running ${running}`);
    write(byId('run-step'), describe(progress));
    write(byId('run-share'), `${Math.floor(100 * progress.share)}%`);
    Object.assign(byId('run-progress'), { value: progress.share });
    Object.assign(byId('stop-run'), { disabled: locked });
  }
  if (began) byId('run-status').scrollIntoView({ block: 'nearest' });

  const end = JSON.stringify(last);
  if (end === shownEnd) return;
  shownEnd = end;
  const place = last?.result ? { tab: 'labs', result: last.result } : null;
  byId('last-run').replaceChildren(place ? linkTo(place, `Show the result of ${last?.lab}`) : '', ` ${last?.trouble ?? ''}`);
  // A result opens by itself only in the tab that started the run, and only if it covers nothing that somebody is reading.
  if (last && place && claimResult(last.id, place.result) && !document.querySelector('dialog[open]')) go(place);
}
