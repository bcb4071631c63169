// Keeps the tab, and the lab or result that is open, in the address: ?tab=labs&lab=NAME or ?tab=labs&result=NAME.
import { byId, make } from './dom.js';

/** @typedef {{tab?: string, lab?: string, result?: string}} Place */

const TABS = ['controls', 'labs', 'mystery'];

const radios = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll('input[name=panel]'));

/** @type {((place: Place) => void)[]} */
const listeners = [];

/** @returns {Place} */
export const here = () => Object.fromEntries(new URLSearchParams(location.search));

/** @param {Place} place */
const addressOf = (place) => `?${new URLSearchParams(place)}`;

/** @param {(place: Place) => void} listener It is called at the start, and whenever the address changes. */
export const onArrival = (listener) => listeners.push(listener);

function arrive() {
  const place = here();
  const shown = TABS.find((tab) => tab === place.tab) ?? TABS[0];
  for (const tab of TABS) byId(tab).hidden = tab !== shown;
  for (const radio of radios) radio.checked = radio.value === shown;
  for (const listener of listeners) listener(place);
}

/** @param {Place} place */
export function go(place) {
  if (addressOf(place) !== location.search) history.pushState(null, '', addressOf(place));
  arrive();
}

/**
 * Returns a link that does not reload the page, unless it is opened in another tab.
 * @param {Place} place
 * @param {string} text
 */
export function linkTo(place, text) {
  const link = make('a', { href: addressOf(place) }, text);
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(place);
  };
  return link;
}

export function setUpRoute() {
  for (const radio of radios) radio.onchange = () => go({ tab: radio.value });
  addEventListener('popstate', arrive);
  // A tab may have been chosen while the page was connecting.
  const chosen = [...radios].find((radio) => radio.checked && !radio.defaultChecked);
  if (chosen && !location.search) go({ tab: chosen.value });
  else arrive();
}
