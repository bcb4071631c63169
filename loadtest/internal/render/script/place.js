// Keeps what is unfolded, and the reader's place, in the entry of the history.
// A browser loads a file anew after Back, with every fold closed.

const folds = [...document.querySelectorAll('details')];

/** @type {{open: boolean[], top: number} | undefined} */
const place = history.state?.place;

function rememberPlace() {
  history.replaceState({ ...history.state, place: { open: folds.map((fold) => fold.open), top: scrollY } }, '');
}

if (place) folds.forEach((fold, i) => fold.toggleAttribute('open', place.open[i] === true));

// By now the other scripts have drawn their parts, so the page has its full height.
addEventListener('pageshow', () => {
  if (place) scrollTo({ top: place.top, behavior: 'instant' });
  for (const type of ['toggle', 'scrollend', 'click']) addEventListener(type, rememberPlace, { capture: true });
}, { once: true });
