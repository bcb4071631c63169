// Which runs were started here. A whole room may have the console open, and a prediction is one person's.

/** @param {string} id The run that this tab has just started. */
export const rememberRun = (id) => sessionStorage.setItem('run', id);

/**
 * Marks a result as this browser's if this tab started its run. It returns true the first time only.
 * @param {string} id
 * @param {string} result
 */
export function claimResult(id, result) {
  if (sessionStorage.getItem('run') !== id) return false;
  sessionStorage.removeItem('run');
  localStorage.setItem(`result ${result}`, 'own');
  return true;
}

/** @param {string} result */
export const isOwnResult = (result) => !!localStorage.getItem(`result ${result}`);
