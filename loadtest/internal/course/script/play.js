// The player. Each change simulates the whole run at once, and the picture then replays it.
import { byId, count, field, make, time, write } from '../../console/page/dom.js';
import { gateCard } from '../../console/page/gate.js';
import { readChoice, writeChoice } from './play-address.js';
import { FRAME_MS, Simulation } from './play-simulation.js';
import { judge, ownValue, trafficText, valueText } from './play-words.js';

const MOST_GATES = 4;

/** @type {import('./play-types.js').Lab} */
const lab = JSON.parse(byId('play-data').textContent ?? '');
const player = byId('play');
const variants = /** @type {HTMLInputElement[]} */ ([...player.querySelectorAll('[name=play-variant]')]);
const stillness = matchMedia('(prefers-reduced-motion: reduce)');

let choice = readChoice(lab, location.search);
/** @type {Simulation | undefined} Missing while the recording is shown. */
let run;
let paused = stillness.matches;
let frame = 0;

const chosenWindow = () => choice.variant.recorded.find(({ name }) => name === choice.window) ?? choice.variant.recorded[0];

/** A picture that stands still shows the end of the window, when its queues have formed. */
const firstFrame = () => (paused ? Math.ceil((chosenWindow().to_s * 1000) / FRAME_MS) - 1 : 0);

/** The gates that the lab watches, and others that have a limit while there is room, in the order of the path. */
function shownGates() {
  const { scene } = lab.variants[0];
  const path = scene ? [...new Simulation({ ...scene, duration: 0 }, {}).frames[0].gates] : [];
  const limited = path.filter(([, gate]) => gate.limit > 0).map(([name]) => name);
  const names = [...new Set([...lab.watch, ...limited])].slice(0, Math.max(MOST_GATES, lab.watch.length));
  const place = (/** @type {string} */ name) => path.findIndex(([other]) => other === name);
  return names.sort((a, b) => (place(a) < 0 || place(b) < 0 ? 0 : place(a) - place(b)));
}

const cards = new Map(shownGates().map((name) => [name, gateCard(name, true)]));

/** @param {string} name */
function recordedPeak(name) {
  const gate = chosenWindow().gates?.find((other) => other.name === name);
  const [service, resource] = name.split('.');
  return gate && { service, resource, limit: gate.limit, in_use: gate.peak_in_use, waiting: gate.peak_waiting, rejected: 0, hold_ms: gate.hold_ms ?? 0, full: false };
}

function paint() {
  const now = run?.frames[Math.min(frame, run.frames.length - 1)];
  for (const [name, card] of cards) {
    const gate = now ? now.gates.get(name) : recordedPeak(name);
    card.update(gate, false);
    if (gate) delete card.element.dataset.absent;
    else card.element.dataset.absent = now ? 'This variant does not use it.' : 'It was not measured.';
  }
  if (!run || !now) return write(byId('play-time'), 'The highest counts that were measured');
  const faults = Object.entries(now.faults).map(([name, value]) => ` · ${name} is now ${/latency$/.test(name) ? time(value) : count(value)}`);
  write(byId('play-time'), `${((frame * FRAME_MS) / 1000).toFixed(1)} of ${time(run.scene.duration)}${faults.join('')}`);
}

function showControls() {
  for (const radio of variants) radio.checked = radio.value === choice.variant.name;
  write(byId('play-title'), choice.variant.title);
  field('play-window').value = choice.window;
  lab.sliders.forEach((slider, i) => {
    const input = field(`play-slider-${i}`);
    const value = choice.moved[slider.name] ?? ownValue(choice.variant, slider.name);
    input.disabled = value === undefined;
    input.value = String(value === 0 && !slider.duration ? slider.to : (value ?? slider.from));
    input.ariaValueText = valueText(slider, value);
    write(byId(`play-value-${i}`), input.ariaValueText);
  });
  write(byId('play-pause'), paused ? 'Play' : 'Pause');
}

function update() {
  const { variant, moved } = choice;
  const attempt = variant.scene ? new Simulation(variant.scene, moved) : undefined;
  const needs = attempt?.needs ?? variant.needs;
  run = needs ? undefined : attempt;
  const changed = Object.entries(moved).some(([name, value]) => value !== (ownValue(variant, name) ?? value));

  write(byId('play-kind'), run ? 'This is a simulation.' : `This is the recording. The simulation leaves out ${needs}, which this run needs.`);
  write(byId('play-measured'), changed ? 'Measured, without your changes' : 'Measured in the real run');
  const simulated = run?.traffic(chosenWindow());
  byId('play-rows').replaceChildren(...chosenWindow().streams.map((measured) => {
    const cells = [simulated?.find(({ name }) => name === measured.name), measured].map((traffic) => {
      const cell = make('td', {}, trafficText(traffic));
      if (traffic) cell.dataset.goodput = String(traffic.goodput);
      return cell;
    });
    return make('tr', {}, make('th', { scope: 'row' }, measured.name), ...cells);
  }));
  const { met, text } = judge(lab, choice, run);
  write(byId('play-verdict'), text);
  byId('play-verdict').classList.toggle('met', met);
  showControls();
  paint();
}

/** @param {Partial<import('./play-types.js').Choice>} change */
function choose(change) {
  choice = { ...choice, ...change };
  update();
}

/** @param {boolean} still */
function pause(still) {
  paused = still;
  showControls();
}

variants.forEach((radio, i) => radio.addEventListener('input', () => choose({ variant: lab.variants[i], moved: {} })));
lab.sliders.forEach(({ name }, i) => {
  const input = field(`play-slider-${i}`);
  input.addEventListener('input', () => choose({ moved: { ...choice.moved, [name]: input.valueAsNumber } }));
});
field('play-window').addEventListener('input', () => {
  choice.window = field('play-window').value;
  if (paused) frame = firstFrame();
  update();
});
// Browsers limit how often the address may change, so it waits for the end of a drag.
player.addEventListener('change', () => writeChoice(choice));
byId('play-pause').addEventListener('click', () => pause(!paused));
byId('play-reset').addEventListener('click', () => {
  choice = readChoice(lab, '');
  frame = firstFrame();
  update();
  writeChoice();
});
// The arrow keys of a control must not also turn the slide.
player.addEventListener('keydown', (event) => {
  if (/^(Arrow|Home|End)/.test(event.key) && !(event.target instanceof HTMLButtonElement)) event.stopPropagation();
});
stillness.addEventListener('change', () => pause(stillness.matches));

byId('play-gates').append(...[...cards.values()].map(({ element }) => element));
player.classList.add('ready');
frame = firstFrame();
update();
new ResizeObserver(paint).observe(byId('play-gates'));
setInterval(() => {
  if (paused || !run || !player.checkVisibility()) return;
  frame = (frame + 1) % run.frames.length;
  paint();
}, FRAME_MS);

if (new URLSearchParams(location.search).has('variant') && !location.hash) {
  player.closest('details')?.setAttribute('open', '');
  player.scrollIntoView();
}
