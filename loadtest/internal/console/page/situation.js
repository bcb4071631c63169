// What was true at the last reading, so that a message can go when it stops being true.

let askedAt = 0;
let situation = '';

/**
 * @param {import('./types.js').State} state
 * @param {number} asked When the page asked for this state, by performance.now.
 */
export function observe({ resets, kind, lab, variant, load, settings, down }, asked) {
  askedAt = asked;
  situation = JSON.stringify([resets, kind, lab, variant, load, settings, down]);
}

/**
 * Whether the page asked for its state after a moment. An older state may lack what happened then.
 * @param {number} moment By performance.now.
 */
export const readSince = (moment) => askedAt > moment;

/**
 * Returns a function that is true until the load, a setting or the health of a service changes. Call it at each reading.
 * @param {boolean} [fromLastReading] Otherwise it compares with the next reading, which has the effect of what was just done.
 */
export function untilChange(fromLastReading = false) {
  const start = performance.now();
  let first = fromLastReading ? situation : undefined;
  return () => !readSince(start) || (first ??= situation) === situation;
}
