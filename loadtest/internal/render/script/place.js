// Keeps what is unfolded, and the reader's place, for Back and for a reload.
// A browser loads a file anew after Back, with every fold closed.

const folds = [...document.querySelectorAll('details')];
const placeKey = `place ${location.pathname}`;

/** @returns {{open: boolean[], top: number} | null} */
function earlierPlace() {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  if (visit?.type === 'navigate') return null;
  try {
    return JSON.parse(sessionStorage.getItem(placeKey) ?? 'null');
  } catch {
    return null; // the browser forbids storage
  }
}

const place = earlierPlace();
if (place) {
  folds.forEach((fold, i) => fold.toggleAttribute('open', place.open[i] === true));
  // By then the other scripts have drawn their parts, so the page has its full height.
  addEventListener('pageshow', () => scrollTo({ top: place.top, behavior: 'instant' }), { once: true });
}

addEventListener('pagehide', () => {
  sessionStorage.setItem(placeKey, JSON.stringify({ open: folds.map((fold) => fold.open), top: scrollY }));
});
