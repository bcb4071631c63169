// Starts the page, and keeps it up to date for as long as it is open.
import { Refusal, attempt, call, dateMessage, dropOldMessage, keepToken, say } from './api.js';
import { callIfAgreed } from './confirm.js';
import { setUpControls, showControls } from './controls.js';
import { byId, field, make } from './dom.js';
import { setUpFirstLesson, showFirstLesson } from './first-lesson.js';
import { setUpLabs, showLabs } from './labs.js';
import { setUpMystery, showMystery } from './mystery.js';
import { showNotices, showStatus } from './notices.js';
import { setUpPicture, showPicture } from './picture.js';
import { setUpRoute } from './route.js';
import { missReading, observe, somethingMayBeDown } from './situation.js';
import { showStreams } from './streams.js';

/** @typedef {import('./types.js').State} State */

const POLL_MS = 400;
const PATIENCE_MS = 4000;

function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token) {
    keepToken(token);
    history.replaceState(null, '', location.pathname + location.search); // the address bar may be on a projector
  }
}

function setUpFrame() {
  const root = document.documentElement.style;
  root.colorScheme = localStorage.getItem('theme') ?? '';
  byId('theme').onclick = () => {
    const dark = root.colorScheme ? root.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    localStorage.setItem('theme', (root.colorScheme = dark ? 'light' : 'dark'));
  };
  byId('to-panels').onclick = () => {
    byId('panels').scrollIntoView();
    /** @type {HTMLElement} */ (document.querySelector('[name="panel"]:checked')).focus();
  };
  byId('unlock').onsubmit = (event) => {
    event.preventDefault();
    keepToken(field('token').value);
  };
  byId('reset').onclick = () => attempt(byId('reset'), () => callIfAgreed('POST', 'reset'));
  byId('diagnose').onclick = () => attempt(byId('diagnose'), async () => {
    say('Watching for 2 s…');
    const { cause, evidence, lab } = await call('GET', 'diagnosis');
    say(`${evidence} `, false, ...(lab ? [make('a', { href: `?${new URLSearchParams({ tab: 'labs', lab })}` }, `See the lab ${lab}.`)] : []));
    // What was down may have come back while the diagnosis waited for it.
    dateMessage(cause === 'service_down' ? somethingMayBeDown : undefined);
  });
}

/** @param {import('./types.js').Catalog} catalog */
function setUp(catalog) {
  const links = [...(catalog.links ?? []).filter(({ name }) => !name.includes(' ')), { name: 'Course', url: 'course/' }, { name: 'Reports', url: 'reports/' }];
  byId('links').append(...links.map(({ name, url }) => make('a', { href: url, target: '_blank' }, name)));
  setUpPicture();
  setUpControls(catalog);
  setUpFirstLesson(catalog);
  setUpLabs(catalog);
  setUpMystery(catalog);
  setUpRoute();
}

/** @param {State} state */
function show(state) {
  dropOldMessage();
  showNotices(state);
  showFirstLesson(state);
  byId('unlock').hidden = !state.locked;
  showStreams(state);
  showPicture(state);
  showMystery(state);
  showControls(state);
  showLabs(state);
}

addEventListener('hashchange', takeTokenFromLink);
takeTokenFromLink();
setUpFrame();
for (let ready = false; ; ) {
  const pause = new Promise((resolve) => setTimeout(resolve, document.hidden ? 5 * POLL_MS : POLL_MS));
  try {
    if (!ready) setUp(await call('GET', 'catalog', undefined, PATIENCE_MS));
    ready = true;
    const asked = performance.now();
    const state = await call('GET', 'state', undefined, PATIENCE_MS);
    observe(state, asked);
    show(state);
    document.body.classList.remove('offline');
  } catch (error) {
    missReading();
    document.body.classList.add('offline');
    showStatus(error instanceof Refusal ? error.message : 'The console does not answer. Reconnecting…', true);
    if (error instanceof Refusal) byId('unlock').hidden = false;
  }
  await pause;
}
