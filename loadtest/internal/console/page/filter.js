// The search through every setting's name and help.
import { byId, field, write } from './dom.js';

/** @param {string} text */
const plain = (text) => text.toLowerCase().replaceAll(/[._\s]+/g, ' ').trim();

/** @param {{setting: import('./types.js').Setting, element: HTMLElement}[]} rows */
export function setUpFilter(rows) {
  byId('every-knob').append(...rows.map(({ element }) => element));
  byId('filter').oninput = () => {
    const query = plain(field('filter').value);
    const hasEveryWord = (/** @type {string} */ text) => query.split(' ').every((word) => plain(text).includes(word));
    const found = rows.filter(({ setting }) => hasEveryWord(`${setting.name} ${setting.help}`));
    const byName = found.filter(({ setting }) => hasEveryWord(setting.name));
    for (const row of rows) row.element.hidden = !found.includes(row);
    byId('every-knob').append(...new Set([...byName, ...found].map(({ element }) => element)));

    byId('usual').hidden = !!query;
    /** @type {HTMLDetailsElement} */ (byId('every')).open = !!query;
    write(byId('found'), query ? `Settings with these words in their name or help: ${found.length || 'none'}.` : '');
  };
}
