// What the player says about a choice and its run.
import { count, time } from '../../console/page/dom.js';

/**
 * @typedef {import('./play-types.js').Lab} Lab
 * @typedef {import('./play-types.js').Choice} Choice
 * @typedef {import('./play-types.js').Slider} Slider
 * @typedef {import('./play-simulation.js').Simulation} Simulation
 */

/**
 * A slider's value in a variant, before it is moved.
 * @param {import('./play-types.js').Variant} variant
 * @param {string} name
 */
export const ownValue = ({ scene }, name) => scene?.settings[name] ?? scene?.streams.find((stream) => stream.name === name)?.rate;

/**
 * @param {Slider} slider
 * @param {number | undefined} value
 */
export function valueText({ duration }, value) {
  if (value === undefined) return '–';
  if (duration) return value < 10_000 ? `${value} ms` : time(value);
  return value ? count(value) : 'no limit';
}

/** @param {import('./play-types.js').Traffic | undefined} traffic */
export function trafficText(traffic) {
  if (!traffic) return '–';
  const latency = traffic.p99_ms === null ? '' : `, p99\u00a0${time(traffic.p99_ms)}`;
  return `${count(traffic.goodput)} of ${count(traffic.offered)}/s${latency}`;
}

/**
 * @param {Lab} lab
 * @param {Choice} choice
 * @param {Simulation | undefined} run
 * @returns {{met: boolean, text: string}}
 */
export function judge({ challenge, sliders }, { variant, moved }, run) {
  const window = variant.recorded.find(({ name }) => name === challenge.window);
  if (!run || !window) return { met: false, text: 'It needs a run that can be simulated.' };
  const unset = sliders.filter(({ name }) => name in challenge.with && challenge.with[name] !== (moved[name] ?? ownValue(variant, name)));
  if (unset.length > 0) {
    return { met: false, text: `Set ${unset.map((slider) => `“${slider.label}” to ${valueText(slider, challenge.with[slider.name])}`).join(' and ')}.` };
  }
  const short = run.traffic(window).find(({ name, goodput }) => goodput < challenge.goodput[name]);
  if (!short) return { met: true, text: '✓ Done, in the simulation.' };
  return { met: false, text: `Not yet: ${short.name} gets ${Math.floor(short.goodput)}/s, and needs ${challenge.goodput[short.name]}.` };
}
