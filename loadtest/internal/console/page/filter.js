// The search through every setting's name and help.
import { byId, field, write } from './dom.js';

/**
 * What people call a setting, where its name and its help use other words.
 * @type {[RegExp, string][]}
 */
const OTHER_NAMES = [
  [/permits$/, 'bulkheads semaphore concurrency limit'],
  [/\.breaker\./, 'circuit breakers'],
  [/\.pool\./, 'database connection pool'],
  [/\.retry\./, 'retries'],
  [/\.workers\./, 'thread pool'],
];

/** @param {import('./types.js').Setting} setting */
const namesOf = ({ name }) => [name, ...OTHER_NAMES.filter(([pattern]) => pattern.test(name)).map(([, words]) => words)].join(' ');

/** @param {string} text */
const plain = (text) => text.toLowerCase().replaceAll(/[-._\s]+/g, ' ').trim();

/** @param {{setting: import('./types.js').Setting, element: HTMLElement}[]} rows */
export function setUpFilter(rows) {
  byId('every-knob').append(...rows.map(({ element }) => element));
  byId('filter').oninput = () => {
    const query = plain(field('filter').value);
    const hasEveryWord = (/** @type {string} */ text) => query.split(' ').every((word) => plain(text).includes(word));
    const found = rows.filter(({ setting }) => hasEveryWord(`${namesOf(setting)} ${setting.help}`));
    const byName = found.filter(({ setting }) => hasEveryWord(namesOf(setting)));
    for (const row of rows) row.element.hidden = !found.includes(row);
    byId('every-knob').append(...new Set([...byName, ...found].map(({ element }) => element)));

    byId('usual').hidden = !!query;
    /** @type {HTMLDetailsElement} */ (byId('every')).open = !!query;
    write(byId('found'), query ? `Settings that match: ${found.length || 'none'}.` : '');
  };
}
