// Sends a scene's load along its paths. It knows gates, queues, timeouts and deadlines, and nothing else.
import { Clock, seeded } from './play-clock.js';
import { Caller, Gate } from './play-gate.js';

/**
 * @typedef {import('./play-types.js').Step} Step
 * @typedef {import('./play-types.js').Stream} Stream
 * @typedef {import('./play-types.js').Numbers} Numbers
 * @typedef {(ok: boolean) => void} Done
 */

export const FRAME_MS = 50;

/** @param {Done} done */
function once(done) {
  let called = false;
  return (/** @type {boolean} */ ok) => {
    if (called) return;
    called = true;
    done(ok);
  };
}

/** One whole run of a scene. */
export class Simulation {
  /** What the real service would have used in this run, and the simulation lacks. */
  needs = '';
  /** @type {{gates: Map<string, import('./play-types.js').Reading>, faults: Numbers}[]} One for every FRAME_MS. */
  frames = [];

  #clock = new Clock();
  #random = seeded();
  /** @type {Map<string, Gate>} */
  #gates = new Map();
  /** @type {{stream: Stream, sent: number, ended: number, ok: boolean, shed: boolean}[]} */
  #requests = [];
  /** @type {Numbers} */
  #faults = {};
  #setting;

  /**
   * @param {import('./play-types.js').Scene} scene
   * @param {Numbers} moved Settings, and rates by the stream's name. As with `lab run --set`, a fault overrides them.
   */
  constructor(scene, moved) {
    this.scene = scene;
    this.#setting = (/** @type {string} */ name) => this.#faults[name] ?? moved[name] ?? scene.settings[name];
    for (const { at, set } of scene.faults) {
      this.#clock.after(at, () => {
        this.#faults = set;
        this.#gates.forEach((gate) => gate.admit());
      });
    }
    for (const stream of scene.streams) {
      this.#addGates(stream.path);
      if (stream.users) this.#startUsers(stream);
      else this.#startArrivals(stream, moved[stream.name] ?? stream.rate);
    }
    for (let at = 0; at <= scene.duration; at += FRAME_MS) {
      this.#clock.advance(at);
      this.frames.push({ gates: new Map([...this.#gates].map(([name, gate]) => [name, gate.read()])), faults: this.#faults });
    }
  }

  /**
   * Measures as a lab does: a request counts in the window in which it ended, and the p99 leaves out those that were shed.
   * @param {import('./play-types.js').Window} window
   * @returns {import('./play-types.js').Traffic[]}
   */
  traffic({ from_s, to_s }) {
    const within = (/** @type {number} */ ms) => from_s * 1000 <= ms && ms < to_s * 1000;
    return this.scene.streams.map((stream) => {
      const all = this.#requests.filter((request) => request.stream === stream);
      const ended = all.filter((request) => within(request.ended));
      const offered = stream.users ? ended : all.filter(({ sent }) => within(sent));
      const times = ended.filter(({ shed }) => !shed).map((request) => request.ended - request.sent).sort((a, b) => a - b);
      return {
        name: stream.name,
        offered: offered.length / (to_s - from_s),
        goodput: ended.filter(({ ok }) => ok).length / (to_s - from_s),
        p99_ms: times[Math.ceil(0.99 * times.length) - 1] ?? null,
      };
    });
  }

  /** @param {Step} step */
  #addGates({ gate, inner = [] }) {
    if (gate && !this.#gates.has(gate.name)) this.#gates.set(gate.name, new Gate(gate, this.#clock, this.#setting));
    for (const step of inner) this.#addGates(step);
  }

  /**
   * @param {Stream} stream
   * @param {number} rate
   */
  #startArrivals(stream, rate) {
    const gap = (/** @type {number} */ n) => ((stream.gaps ? stream.gaps[n % stream.gaps.length] : Math.min(n, 1)) * 1000) / rate;
    for (let n = 0, at = stream.from + gap(0); at < stream.until; at += gap(++n)) this.#clock.after(at, () => this.#send(stream));
  }

  /** @param {Stream} stream */
  #startUsers(stream) {
    const ask = () => {
      if (this.#clock.now < stream.until) this.#send(stream, () => this.#clock.after(stream.think * (0.5 + this.#random()), ask));
    };
    for (let user = 0; user < stream.users; user++) this.#clock.after(stream.from + (stream.ramp * user) / stream.users, ask);
  }

  /**
   * @param {Stream} stream
   * @param {() => void} [then]
   */
  #send(stream, then) {
    const request = { stream, sent: this.#clock.now, ended: Infinity, ok: false, shed: false };
    this.#requests.push(request);
    const caller = new Caller();
    let late = false;
    const end = once((ok) => {
      Object.assign(request, { ended: this.#clock.now, ok, shed: !ok && !late });
      then?.();
    });
    const giveUp = (/** @type {boolean} */ cancels) => () => {
      late = true;
      end(false);
      if (cancels) caller.leave();
    };
    this.#clock.after(stream.deadline, giveUp(!stream.ignoreDisconnect));
    this.#clock.after(this.#setting(stream.serverDeadline), giveUp(true));
    this.#run(stream.path, caller, end, () => { late = true; });
  }

  /**
   * @param {Step} step
   * @param {Caller} caller
   * @param {Done} done
   * @param {() => void} timedOut
   */
  #run(step, caller, done, timedOut) {
    if (step.timeout) return this.#call(step, step.timeout, done, timedOut);
    const work = (/** @type {Done} */ then) => {
      const delay = step.delay ? this.#setting(step.delay) * (step.times ?? 0) : 0;
      this.#clock.after((step.work ?? 0) + delay, () => this.#runInner(step, caller, then, timedOut));
    };
    const gate = step.gate && this.#gates.get(step.gate.name);
    if (!gate) return work(done);
    gate.enter(caller, (admitted) => {
      if (!admitted) return done(false);
      const since = this.#clock.now;
      work((ok) => {
        gate.release(since);
        done(ok);
      });
    });
  }

  /**
   * A call that has begun goes on until its answer or its timeout, even if the request's own caller has left.
   * @param {Step} step
   * @param {string} timeout
   * @param {Done} done
   * @param {() => void} timedOut
   */
  #call(step, timeout, done, timedOut) {
    const caller = new Caller();
    const end = once((ok) => {
      if (!ok) this.needs ||= step.onFailure ?? '';
      if (caller.gone) timedOut();
      done(ok);
    });
    this.#clock.after(this.#setting(timeout), () => {
      caller.leave();
      end(false);
    });
    this.#runInner(step, caller, end, timedOut);
  }

  /**
   * Steps in a row stop at the first failure. Parallel steps are all waited for.
   * @param {Step} step
   * @param {Caller} caller
   * @param {Done} done
   * @param {() => void} timedOut
   */
  #runInner({ inner = [], parallel }, caller, done, timedOut) {
    if (inner.length === 0) return done(true);
    let ended = 0;
    let allOk = true;
    /** @type {Done} */
    const next = (ok) => {
      allOk &&= ok;
      if (++ended === inner.length || (!ok && !parallel)) done(allOk);
      else if (!parallel) this.#run(inner[ended], caller, next, timedOut);
    };
    for (const step of parallel ? inner : [inner[0]]) this.#run(step, caller, next, timedOut);
  }
}
