// Simulated time and chance. Both are the same on every run.

/** @typedef {{at: number, order: number, action: () => void}} Timer */

/** @type {(a: Timer, b: Timer) => boolean} */
const sooner = (a, b) => a.at < b.at || (a.at === b.at && a.order < b.order);

export class Clock {
  now = 0;
  #made = 0;
  /** @type {Timer[]} A binary heap. */
  #timers = [];

  /**
   * @param {number} ms
   * @param {() => void} action
   */
  after(ms, action) {
    const timers = this.#timers;
    const timer = { at: this.now + ms, order: this.#made++, action };
    let i = timers.length;
    for (; i > 0 && sooner(timer, timers[(i - 1) >> 1]); i = (i - 1) >> 1) timers[i] = timers[(i - 1) >> 1];
    timers[i] = timer;
  }

  /** @param {number} until */
  advance(until) {
    while (this.#timers.length > 0 && this.#timers[0].at <= until) {
      const { at, action } = this.#take();
      this.now = at;
      action();
    }
    this.now = until;
  }

  #take() {
    const timers = this.#timers;
    const first = timers[0];
    const last = /** @type {Timer} */ (timers.pop());
    if (last === first) return first;
    let i = 0;
    for (let child = 1; child < timers.length; child = 2 * i + 1) {
      if (child + 1 < timers.length && sooner(timers[child + 1], timers[child])) child++;
      if (sooner(last, timers[child])) break;
      timers[i] = timers[child];
      i = child;
    }
    timers[i] = last;
    return first;
  }
}

/** Returns a source of numbers from 0 to 1: a linear congruential generator with a fixed seed. */
export function seeded() {
  let state = 1;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
