// What was true at the last reading, so that a message can go when it stops being true.

let askedAt = 0;
let situation = '';
let allAnswer = true;
let missedReadings = 0;
/** It changes whenever the console comes back. */
let contact = '';
let fresh = '';

/**
 * @param {import('./types.js').State} state
 * @param {number} asked When the page asked for this state, by performance.now.
 */
export function observe({ instance, resets, locked, kind, lab, variant, load, settings, down, gates }, asked) {
  askedAt = asked;
  const openBreakers = gates.filter((gate) => gate.breaker_open).map((gate) => [gate.service, gate.resource]);
  situation = JSON.stringify([resets, locked, kind, lab, variant, load, settings, down, openBreakers]);
  allAnswer = !down.length && kind !== 'run'; // the console does not watch a lab run's database
  contact = `${instance} ${missedReadings}`;
  fresh = `${instance} ${resets}`;
}

/** Notes that the page asked for its state and did not get it. */
export function missReading() {
  missedReadings++;
}

/** It is false if the last reading shows that every service and the database answer. */
export const somethingMayBeDown = () => !allAnswer;

/** Returns a value that changes at each Reset, and when the console restarts. */
export const lastFreshStart = () => fresh;

/**
 * Whether the page asked for its state after a moment. An older state may lack what happened then.
 * @param {number} moment By performance.now.
 */
export const readSince = (moment) => askedAt > moment;

/**
 * Returns a function that is true until the load, a setting or the health of a service changes, or the console
 * comes back. Call it at each reading.
 * @param {boolean} [fromLastReading] Otherwise it compares with the next reading, which has the effect of what was just done.
 */
export function untilChange(fromLastReading = false) {
  const start = performance.now();
  const contactThen = contact;
  let first = fromLastReading ? situation : undefined;
  return () => !readSince(start) || (contact === contactThen && (first ??= situation) === situation);
}
