// Presents the slides that a page carries in its template #slides, one at a time.
// It is not a module, because a browser refuses to load one from a file.
'use strict';

/** The sizes of a lesson's words and of a plot, in rem, from the best to the least that a room can read. */
const WORD_SIZES = [1.4, 1.3, 1.2, 1.1, 1];
const PLOT_HEIGHTS = [15, 13, 11, 9, 8, 7, 6];

/** @param {string} selector */
const element = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const reveal = document.querySelector('details#reveal');
const template = /** @type {HTMLTemplateElement} */ (element('#slides'));
const deck = Object.assign(document.createElement('div'), { id: 'deck' });

/** @type {Element[]} Empty while the page is being read. */
let slides = [];
let position = 0;
/** @type {(() => void)[]} Each puts one borrowed element back on the page. */
let loans = [];

/** Moves the page's own element to a slide, so that a guess or a simulation keeps its state. @param {Element} place */
function borrow(place) {
  const borrowed = element(place.getAttribute('data-borrow') ?? '');
  const home = document.createComment('');
  borrowed.replaceWith(home);
  place.replaceWith(borrowed);
  loans.push(() => home.replaceWith(borrowed));
}

function clear() {
  for (const giveBack of loans) giveBack();
  loans = [];
  deck.replaceChildren();
}

/** Makes words and plots smaller, and then leaves a chart's details and the last paragraphs to the page. @param {HTMLElement} slide */
function fit(slide) {
  const overflows = () => slide.scrollHeight > slide.clientHeight;
  /** @param {string} property @param {number[]} sizes */
  const shrink = (property, sizes) =>
    sizes.some((size) => {
      slide.style.setProperty(property, `${size}rem`);
      return !overflows();
    });
  if (shrink('--words', WORD_SIZES) || shrink('--plot-height', PLOT_HEIGHTS)) return;

  slide.classList.add('crowded');
  shrink('--plot-height', PLOT_HEIGHTS);
  const words = slide.querySelector('.lesson');
  const announcesMore = () => words?.lastElementChild?.textContent?.trim().endsWith(':');
  while (words && words.children.length > 1 && (overflows() || announcesMore())) {
    words.lastElementChild?.remove();
    slide.querySelector('.more')?.removeAttribute('hidden');
  }
  shrink('--words', WORD_SIZES);
}

/** @param {number} wanted */
function show(wanted) {
  position = Math.max(0, Math.min(wanted, slides.length - 1));
  clear();
  const slide = /** @type {HTMLElement} */ (document.importNode(slides[position], true));
  deck.append(slide);
  slide.querySelectorAll('[data-borrow]').forEach(borrow);
  element('#position').textContent = `${position + 1} / ${slides.length}`;
  fit(slide);
  history.replaceState(null, '', `#slide-${position + 1}`);
}

/** A slide is left out if the page lacks what it borrows. @param {Element} slide */
function isComplete(slide) {
  return [...slide.querySelectorAll('[data-borrow]')].every((place) => element(place.getAttribute('data-borrow') ?? ''));
}

/** @param {number} first */
function present(first) {
  slides = [...template.content.children].filter(isComplete);
  document.documentElement.classList.add('presenting');
  element('main').append(deck);
  show(first);
}

/** Returns to the page, where the answer stays hidden unless a slide was showing it. */
function stopPresenting() {
  const source = slides[position].getAttribute('data-from');
  slides = [];
  clear();
  deck.remove();
  document.documentElement.classList.remove('presenting');
  const current = source ? document.querySelector(source) : null;
  if (reveal?.contains(current)) reveal.setAttribute('open', '');
  return current;
}

function leave() {
  const current = stopPresenting();
  history.replaceState(null, '', location.pathname + location.search);
  element('#present').focus({ preventScroll: true });
  current?.scrollIntoView();
}

/** Past either end, the slides go on in the neighbouring lab. @param {1 | -1} by */
function step(by) {
  const neighbour = document.querySelector(by > 0 ? 'a[rel=next]' : 'a[rel=prev]');
  if (slides[position + by]) show(position + by);
  else if (neighbour) location.assign(`${neighbour.getAttribute('href')}#slide-${by > 0 ? 1 : 'last'}`);
}

function followAddress() {
  const [, slide] = /^#slide-(\d+|last)$/.exec(location.hash) ?? [];
  if (slide) present(slide === 'last' ? Infinity : Number(slide) - 1);
  else if (slides.length > 0) stopPresenting();
}

/** @type {Record<string, (() => void) | undefined>} Up and down are left to the choices of the guess. */
const keys = {
  ArrowRight: () => step(1),
  PageDown: () => step(1),
  ArrowLeft: () => step(-1),
  PageUp: () => step(-1),
  Home: () => show(0),
  End: () => show(Infinity),
  Escape: leave,
};

addEventListener('keydown', (event) => {
  const action = keys[event.key];
  if (!action || slides.length === 0 || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
addEventListener('resize', () => slides.length > 0 && show(position));
addEventListener('hashchange', followAddress);
element('#back').addEventListener('click', () => step(-1));
element('#forward').addEventListener('click', () => step(1));
element('#leave').addEventListener('click', leave);
element('#present').addEventListener('click', () => {
  present(0);
  element('#forward').focus();
});
element('#present').hidden = false;

followAddress();
