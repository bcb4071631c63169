// Presents a page as slides. Each .idea is a slide, or several if it is taller than the screen.
// It is not a module, because a browser refuses to load one from a file.
'use strict';

/** @typedef {HTMLElement[]} Slide The parts of the page that are on the screen together. */

/** A label stays on the screen above each part of what follows it. */
const LABEL = 'h2, h3, hgroup, figcaption, thead';
/** These are made smaller, not cut, if they do not fit. More than four variants are cut into rows. */
const WHOLE = 'p, li, tr, span, svg, aside, fieldset, .panel, .card, .lead:not(:has(.panel:nth-child(5))), .cards:not(:has(.card:nth-child(5)))';
const SMALLEST_ZOOM = 0.6;

/** @param {string} selector */
const element = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const main = element('main');
const reveal = document.querySelector('details#reveal');

/** @type {Slide[]} Empty while the page is being read. */
let slides = [];
let position = 0;
let wasRevealed = false;

/** @param {Element} part */
function labelOf(part) {
  let before = part.previousElementSibling;
  while (before && !before.matches(LABEL)) before = before.previousElementSibling;
  return before;
}

/** Marks what slides.css leaves visible. @param {Slide} slide */
function display(slide) {
  for (const marked of main.querySelectorAll('.shown, .holds-shown')) marked.classList.remove('shown', 'holds-shown');
  main.style.removeProperty('--zoom');
  for (const part of slide) {
    part.classList.add('shown');
    for (let node = part; node !== main && node.parentElement; node = node.parentElement) {
      node.parentElement.classList.add('holds-shown');
      labelOf(node)?.classList.add('shown');
    }
  }
}

const overflows = () => main.scrollHeight > main.clientHeight;

/** @param {Slide} slide */
function fits(slide) {
  display(slide);
  return !overflows();
}

/** Cuts a part into the largest pieces that fit. @param {HTMLElement} part @returns {HTMLElement[]} */
function cut(part) {
  const children = /** @type {HTMLElement[]} */ ([...part.children]).filter((child) => !child.matches(LABEL));
  return part.matches(WHOLE) || children.length === 0 || fits([part]) ? [part] : children.flatMap(cut);
}

/** Pieces of code under different headings, or of different files, are different ideas. @param {HTMLElement} a @param {HTMLElement} b */
function belongTogether(a, b) {
  const [headingA, headingB] = [a, b].map((piece) => labelOf(piece.closest('.lab-code > *') ?? main));
  const fileA = a.closest('.listing');
  return headingA === headingB && (!fileA || fileA === b.closest('.listing'));
}

/** A piece beside the last one joins it even on a full slide. @param {Slide} slide @param {HTMLElement} piece */
function hasRoom(slide, piece) {
  return fits([...slide, piece]) || piece.getBoundingClientRect().top === slide[slide.length - 1].getBoundingClientRect().top;
}

/** @param {HTMLElement} idea */
function slidesOf(idea) {
  /** @type {Slide[]} */
  const all = [];
  for (const piece of cut(idea)) {
    const last = all.at(-1);
    if (last && belongTogether(last[last.length - 1], piece) && hasRoom(last, piece)) last.push(piece);
    else all.push([piece]);
  }
  return all;
}

/** @param {number} wanted */
function show(wanted) {
  position = Math.max(0, Math.min(wanted, slides.length - 1));
  display(slides[position]);
  for (let zoom = 1; overflows() && zoom > SMALLEST_ZOOM; ) main.style.setProperty('--zoom', String((zoom -= 0.05)));
  main.scrollTop = 0;
  element('#position').textContent = `${position + 1} / ${slides.length}`;
  history.replaceState(null, '', `#slide-${position + 1}`);
}

/** @param {number} first */
function present(first) {
  if (slides.length === 0) wasRevealed = reveal?.hasAttribute('open') ?? false;
  reveal?.setAttribute('open', '');
  document.documentElement.classList.add('presenting');
  slides = /** @type {HTMLElement[]} */ ([...main.querySelectorAll('.idea')]).flatMap(slidesOf);
  show(first);
}

/** Returns to the page, where the answer stays hidden unless a slide was showing it. */
function stopPresenting() {
  const [current] = slides[position];
  slides = [];
  display([]);
  document.documentElement.classList.remove('presenting');
  reveal?.toggleAttribute('open', wasRevealed || reveal.contains(current));
  return current;
}

function leave() {
  const current = stopPresenting();
  history.replaceState(null, '', location.pathname + location.search);
  element('#present').focus({ preventScroll: true });
  if (position > 0) current.scrollIntoView();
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
addEventListener('resize', () => slides.length > 0 && present(position));
addEventListener('hashchange', followAddress);
element('#back').addEventListener('click', () => step(-1));
element('#forward').addEventListener('click', () => step(1));
element('#leave').addEventListener('click', leave);
element('#present').addEventListener('click', () => {
  present(0);
  element('#forward').focus();
});
element('#present').hidden = false;

// A list that is cut keeps its numbers.
for (const list of main.querySelectorAll('ol')) {
  [...list.children].forEach((item, i) => item.setAttribute('value', String(list.start + i)));
}
followAddress();
