// The panel of controls: the load, the dependencies, the fixes, and then every setting.
import { call } from './api.js';
import { byId, make, write } from './dom.js';
import { setUpFilter } from './filter.js';
import { knob } from './knob.js';

/**
 * @typedef {import('./types.js').Setting} Setting
 * @typedef {import('./types.js').State} State
 */

/** Each group takes the settings whose names match, and labels them with what the brackets catch. */
const GROUPS = [
  { title: 'Latency', open: true, pattern: /^(payment|inventory|shipping|loyalty)\.latency$|^order\.fault\.(db)_latency$/ },
  { title: 'Fixes', open: true, pattern: /^order\.(checkout\.mode|pool\.size|payment\.permits|workers\.limit|summary\.admission|sessions\.mode)$/ },
  { title: 'Errors', pattern: /^(\w+)\.error_rate$/ },
  { title: 'Providers’ slots', pattern: /^(\w+)\.slots$/ },
  { title: 'More fixes', pattern: /^order\.(pool\.acquire_timeout|\w+\.(?:permits|timeout|breaker\.enabled|retry\.budget))$/ },
];

/** @type {Record<string, string>} */
const STREAM_HELP = {
  checkout: 'New orders a second. Each uses the database and calls payment.',
  reads: 'Reads of an order a second. Each uses the database, and never calls payment.',
  summaries: 'Order summaries a second. Each calls inventory, shipping and loyalty.',
};

/** @type {Record<string, string>} */
const OTHER_LOAD = {
  run: 'A lab is running on a stack of its own, and the picture shows that stack. These controls do not change it.',
  hold: 'A lab is sending the load. Press Reset to send your own.',
  mystery: 'The mystery is sending the load. Press Reset to send your own.',
};

/** @type {((state: State) => void)[]} */
const updates = [];

/**
 * Returns a control that keeps itself up to date.
 * @param {Setting} setting
 * @param {string} label
 * @param {boolean} [typed]
 */
export function settingKnob(setting, label, typed) {
  const { element, update } = knob(setting, label, (value) => call('PATCH', 'settings', { [setting.name]: value }), typed);
  updates.push((state) => update(state.settings?.[setting.name] ?? setting.default, state.locked || (setting.world && !!state.mystery), state.started[setting.name]));
  return element;
}

/** @param {import('./types.js').Catalog} catalog */
function loadKnobs({ streams, most_rate }) {
  // The rates are taken from the sliders, since the state may not yet have the last one that moved.
  /** @returns {Promise<unknown>} */
  const send = () => call('PUT', 'load', Object.fromEntries(knobs.map(({ read }, i) => [streams[i], Number(read())])));
  const knobs = streams.map((name) => knob({ name, type: 'int', default: '0', max: String(most_rate), help: STREAM_HELP[name], world: true }, name, send));
  updates.push((state) => knobs.forEach(({ update }, i) => update(String(state.load[streams[i]] ?? 0), state.locked || state.kind in OTHER_LOAD)));
  return knobs.map(({ element }) => element);
}

/** @param {Event} event */
function showHelp({ target }) {
  const element = /** @type {Element} */ (target).closest('.knob');
  if (element) write(byId('help'), `${element.querySelector('[name]')?.getAttribute('name')}: ${element.querySelector('.help')?.textContent}`);
}

/** @param {import('./types.js').Catalog} catalog */
export function setUpControls(catalog) {
  const placed = new Set();
  const groups = GROUPS.map(({ title, open = false, pattern }) => make('details', { open }, make('summary', {}, title),
    ...catalog.settings.flatMap((setting) => {
      const label = pattern.exec(setting.name)?.slice(1).join('');
      return label && !placed.has(setting) && placed.add(setting) ? settingKnob(setting, label.replaceAll(/[._]/g, ' ')) : [];
    })));
  byId('usual').append(make('h2', {}, 'Requests a second'), ...loadKnobs(catalog), ...groups);
  for (const event of ['focusin', 'pointerover']) byId('usual').addEventListener(event, showHelp);
  // Most lessons are about order, so its settings come first.
  const isOrders = (/** @type {Setting} */ { name }) => Number(name.startsWith('order.'));
  setUpFilter(catalog.settings.toSorted((a, b) => isOrders(b) - isOrders(a)).map((setting) => ({ setting, element: settingKnob(setting, setting.name, true) })));
}

/** @param {State} state */
export function showControls(state) {
  const secret = state.kind === 'mystery' && !state.settings;
  byId('secret').hidden = !secret;
  byId('knobs').hidden = secret;
  write(byId('elsewhere'), OTHER_LOAD[state.kind] ?? '');
  byId('elsewhere').hidden = !(state.kind in OTHER_LOAD);
  for (const update of updates) update(state);
}
