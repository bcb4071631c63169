// Asks before a request ends somebody's lab run or mystery. The server decides when, so every browser is asked.
import { Refusal, call } from './api.js';
import { byId, write } from './dom.js';

const dialog = /** @type {HTMLDialogElement} */ (byId('confirm'));

/** The status of a refusal whose text is a question. */
const ASK_FIRST = 428;

/**
 * @param {string} question What would be lost.
 * @returns {Promise<boolean>}
 */
function agrees(question) {
  write(byId('confirm-question'), question);
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === 'yes')));
}

/**
 * Is call, for a route that may end an activity. It returns null, with nothing changed, if the person says no.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export async function callIfAgreed(method, path, body) {
  for (let agreed = ''; ; ) {
    try {
      return await call(method, `${path}?${new URLSearchParams({ agreed })}`, body);
    } catch (error) {
      if (!(error instanceof Refusal && error.status === ASK_FIRST)) throw error;
      if (!(await agrees(error.message))) return null;
      agreed = error.about;
    }
  }
}
