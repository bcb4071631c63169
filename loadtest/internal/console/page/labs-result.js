// A saved result: the report that the run wrote, under the prediction if it was made in this browser.
import { call } from './api.js';
import { make } from './dom.js';
import { isOwnResult } from './labs-own.js';
import { go, linkTo } from './route.js';

/** @typedef {import('./labs-types.js').Outcome} Outcome */

/** @param {string} name */
export async function resultPage(name) {
  /** @type {Outcome} */
  const outcome = await call('GET', `results/${encodeURIComponent(name)}`);
  const { result, predicted, answer } = outcome;
  const more = make('p', { className: 'more' },
    make('a', { href: result.report, target: '_blank' }, 'Open the report in its own tab'),
    answer ? linkTo({ tab: 'labs', lab: result.lab }, 'Run this lab again') : '');
  return { title: `Result of ${result.lab}`, content: [...(predicted && isOwnResult(name) ? [verdict(outcome)] : []), more, report(result.report)] };
}

/** @param {Outcome} outcome */
function verdict({ result, predicted, right }) {
  const box = (/** @type {string} */ className, /** @type {string} */ heading, why = '') =>
    make('div', { id: 'verdict', className }, make('b', {}, heading), make('p', {}, `You said: ${predicted}. ${why}`));
  if (result.verdict !== 'confirmed') {
    return box('quiet', 'This run cannot tell whether your prediction was right', `The run was ${result.verdict}, and the report says why.`);
  }
  return right ? box('good', '✓ Your prediction was right') : box('bad', '✗ Your prediction was wrong', 'The report has the answer.');
}

/** @param {string} src */
function report(src) {
  const frame = make('iframe', { src, title: 'The report of this run' });
  frame.onload = () => {
    // Other pages would replace the report in its frame, under this run's prediction.
    for (const link of frame.contentDocument?.querySelectorAll('a') ?? []) {
      if (!link.getAttribute('href')?.startsWith('#')) link.target = '_blank';
    }
    frame.contentDocument?.addEventListener('keydown', ({ key }) => key === 'Escape' && go({ tab: 'labs' }));
  };
  return frame;
}
