const trialCalls = 10;

// A circuit breaker with the rules of Resilience4j's default. It opens when half of a full window of calls
// have failed. After a wait it lets ten calls through, and closes unless half of those fail.
export class Breaker {
  /** @type {'closed' | 'open' | 'half open'} */
  #state = 'closed';
  /** @type {boolean[]} */
  #failures = [];
  #since = 0;
  #trials = 0;

  /**
   * @param {number} window
   * @param {number} openFor
   */
  constructor(window, openFor) {
    this.window = window;
    this.openFor = openFor;
  }

  /** @param {() => Promise<void>} call */
  async run(call) {
    if (this.#state === 'open' && Date.now() - this.#since >= this.openFor) this.#become('half open');
    if (this.#state === 'open' || (this.#state === 'half open' && this.#trials++ >= trialCalls)) throw new BreakerOpen();
    try {
      await call();
    } catch (error) {
      this.#note(true);
      throw error;
    }
    this.#note(false);
  }

  /** @param {boolean} failed */
  #note(failed) {
    const needed = this.#state === 'closed' ? this.window : trialCalls;
    this.#failures = [...this.#failures, failed].slice(-needed);
    if (this.#state === 'open' || this.#failures.length < needed) return;
    if (this.#failures.filter(Boolean).length >= needed / 2) this.#become('open');
    else if (this.#state === 'half open') this.#become('closed');
  }

  /** @param {'closed' | 'open' | 'half open'} state */
  #become(state) {
    this.#state = state;
    this.#since = Date.now();
    this.#failures = [];
    this.#trials = 0;
  }
}

export class BreakerOpen extends Error {}
