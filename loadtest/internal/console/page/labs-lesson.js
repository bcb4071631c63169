// A lab's page before a run: the story and a prediction, with the answer folded away.
import { call, complainIn } from './api.js';
import { callIfAgreed } from './confirm.js';
import { count, make, write } from './dom.js';
import { rememberRun } from './labs-own.js';
import { go, linkTo } from './route.js';

/** @typedef {import('./labs-types.js').Lesson} Lesson */

/** @param {string} html From a built-in lab, which the server rendered with raw HTML turned off. */
function rendered(html) {
  const element = make('div', { className: 'prose', innerHTML: html });
  for (const link of element.querySelectorAll('a')) link.target = '_blank';
  return element;
}

/** @param {string} name */
export async function lessonPage(name) {
  /** @type {Lesson} */
  const lab = await call('GET', `labs/${encodeURIComponent(name)}`);
  const code = make('details', { id: 'lesson-code' }, make('summary', {}, 'Show the code (it gives the answer away)'), rendered(lab.code));
  const more = make('p', { className: 'more' },
    make('a', { href: `course/labs/${lab.name}.html`, target: '_blank' }, 'The whole lesson, with a recorded run'),
    make('a', { href: 'course/glossary.html', target: '_blank' }, 'Glossary'));
  return { title: lab.title, content: [rendered(lab.story), predictionForm(lab), ...savedResults(lab), code, more] };
}

/** @param {Lesson} lab */
function predictionForm({ name, question, choices, seconds }) {
  const run = make('button', { className: 'primary', id: 'run' }, `Run the lab (about ${count(seconds)} s)`);
  const refused = make('p', { className: 'bad', role: 'alert' });
  const options = choices.map((choice, i) => make('label', {}, make('input', { type: 'radio', name: 'prediction', value: String(i), required: true }), ` ${choice}`));
  const form = make('form', {}, make('fieldset', {}, make('legend', {}, question), ...options), run, refused);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (run.ariaBusy === 'true') return;
    run.ariaBusy = 'true';
    write(refused, '');
    try {
      const started = await callIfAgreed('POST', `labs/${name}`, { prediction: Number(new FormData(form).get('prediction')) });
      if (started) {
        rememberRun(started.id);
        go({ tab: 'labs' });
      }
    } catch (error) {
      complainIn(refused, error);
    }
    run.ariaBusy = 'false';
  };
  return form;
}

/** @param {Lesson} lab */
function savedResults({ results }) {
  if (!results.length) return [];
  const when = (/** @type {string} */ started) => new Date(started).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'medium' });
  const rows = results.map(({ name, verdict, started }) => make('li', {}, linkTo({ tab: 'labs', result: name }, when(started)), `: ${verdict}`));
  return [make('h3', {}, 'Latest results of this lab'), make('ul', { id: 'saved-results' }, ...rows)];
}
