// A simulated gate: slots, and a queue that is served in order.

/** Rates and hold times are shown for this much of the past. */
const RECENT_MS = 1000;

/** Whoever waits for a request or a call, and may give up. */
export class Caller {
  gone = false;
  /** @type {(() => void)[]} */
  onLeave = [];

  leave() {
    this.gone = true;
    for (const action of this.onLeave.splice(0)) action();
  }
}

export class Gate {
  #held = 0;
  #abandoned = 0;
  /** @type {Set<{answer: (admitted: boolean) => void, abandoned: boolean}>} */
  #queue = new Set();
  /** @type {number[]} */
  #rejections = [];
  /** @type {{at: number, ms: number}[]} */
  #holds = [];

  /**
   * @param {import('./play-types.js').GateSettings} names
   * @param {import('./play-clock.js').Clock} clock
   * @param {(name: string) => number} setting
   */
  constructor(names, clock, setting) {
    this.names = names;
    this.clock = clock;
    this.setting = setting;
  }

  /** @param {string} name A setting in which 0 is unlimited. */
  #limit(name) {
    return this.setting(name) || Infinity;
  }

  get #slots() {
    return Math.min(...(this.names.slots ?? []).map((name) => this.#limit(name)));
  }

  /**
   * @param {Caller} caller
   * @param {(admitted: boolean) => void} answer
   */
  enter(caller, answer) {
    if (caller.gone) return answer(false);
    if (this.#queue.size === 0 && this.#held < this.#slots) {
      this.#held++;
      return answer(true);
    }
    const reject = () => {
      this.#rejections.push(this.clock.now);
      answer(false);
    };
    if (this.#queue.size >= this.#limit(this.names.queue)) return reject();

    const waiter = { answer, abandoned: false };
    this.#queue.add(waiter);
    if (this.names.wait) this.clock.after(this.setting(this.names.wait), () => this.#queue.delete(waiter) && reject());
    caller.onLeave.push(() => {
      if (!this.#queue.has(waiter)) return;
      if (this.names.abandoned && this.#abandoned < this.#limit(this.names.abandoned)) {
        waiter.abandoned = true;
        this.#abandoned++;
        return;
      }
      this.#queue.delete(waiter);
      answer(false);
    });
  }

  /** @param {number} since When the slot was taken. */
  release(since) {
    this.#held--;
    this.#holds.push({ at: this.clock.now, ms: this.clock.now - since });
    this.admit();
  }

  /** Gives each free slot to the next in the queue. */
  admit() {
    for (const waiter of this.#queue) {
      if (this.#held >= this.#slots) return;
      this.#queue.delete(waiter);
      this.#held++;
      if (waiter.abandoned) this.#abandoned--;
      this.clock.after(0, () => waiter.answer(true));
    }
  }

  /** @returns {import('./play-types.js').Reading} */
  read() {
    const since = this.clock.now - RECENT_MS;
    this.#rejections = this.#rejections.filter((at) => at > since);
    this.#holds = this.#holds.filter(({ at }) => at > since);
    const [service, resource] = this.names.name.split('.');
    return {
      service,
      resource,
      limit: Number.isFinite(this.#slots) ? this.#slots : 0,
      in_use: this.#held,
      waiting: this.#queue.size,
      rejected: (this.#rejections.length * 1000) / RECENT_MS,
      hold_ms: this.#holds.reduce((sum, { ms }) => sum + ms, 0) / (this.#holds.length || 1),
      // Without the rejections, the flag of a gate that sheds would flicker.
      full: this.#queue.size > 1 || this.#rejections.length > 0,
    };
  }
}
