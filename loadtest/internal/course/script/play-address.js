// Keeps the reader's choice in the address, as in ?variant=one-tx&order.pool.size=20. The part after # is the slides'.

/**
 * @typedef {import('./play-types.js').Lab} Lab
 * @typedef {import('./play-types.js').Choice} Choice
 */

/**
 * Leaves out what the lab does not have, and any value that its slider does not.
 * @param {Lab} lab
 * @param {string} search
 * @returns {Choice}
 */
export function readChoice(lab, search) {
  const query = new URLSearchParams(search);
  const variant = lab.variants.find(({ name }) => name === query.get('variant')) ?? lab.variants[0];
  const window = variant.recorded.find(({ name }) => name === query.get('window'))?.name ?? lab.challenge.window;
  /** @type {Choice['moved']} */
  const moved = {};
  for (const { name, from, to, step } of lab.sliders) {
    const value = Number(query.get(name) || NaN);
    if (from <= value && value <= to && (value - from) % step === 0) moved[name] = value;
  }
  return { variant, window, moved };
}

/** @param {Choice} [choice] Without one, the address is the page's own again. */
export function writeChoice(choice) {
  const address = new URL(location.href);
  const values = choice ? { variant: choice.variant.name, window: choice.window, ...choice.moved } : {};
  address.search = String(new URLSearchParams(Object.entries(values).map(([name, value]) => [name, String(value)])));
  history.replaceState(history.state, '', address);
}
