import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Breaker, BreakerOpen } from './breaker.js';
import { defaults, settings } from './settings.js';

export class Full extends Error {}

export class BadStatus extends Error {
  /** @param {Response} response */
  constructor(response) {
    super(`answered ${response.status}`);
    this.status = response.status;
    this.retryAfter = Number(response.headers.get('retry-after')) * 1000;
  }
}

/** @param {unknown} error */
export const isServerError = (error) => error instanceof BadStatus && error.status >= 500;

// The client of one dependency.
export class Dependency {
  #serverErrors = 0;
  #retryTokens = 10;

  /**
   * @param {string} name
   * @param {string | undefined} url
   */
  constructor(name, url) {
    this.url = url;
    this.settings = [name, ''].includes(settings.only) ? settings : defaults;
    this.permits = pLimit(this.settings.limit);
    this.breaker = this.settings.breaker ? new Breaker(this.settings.breaker, this.settings.breaker_open) : null;
  }

  /**
   * Runs work that calls the dependency, within its limit.
   * @template T
   * @param {() => Promise<T>} work
   * @returns {Promise<T>}
   */
  async admit(work) {
    const { limit, waiting, leaks_permit } = this.settings;
    if (this.permits.activeCount + this.permits.pendingCount >= limit + waiting) throw new Full();
    return new Promise((resolve, reject) => {
      // The permit is held until release is called.
      this.permits(() => new Promise((release) => {
        work().then(resolve).then(release, (error) => {
          reject(error);
          if (!(isServerError(error) && ++this.#serverErrors % leaks_permit === 0)) release(undefined);
        });
      }));
    });
  }

  /**
   * @param {string} path
   * @param {object} body
   */
  async post(path, body) {
    const { attempts, backoff, retry_budget } = this.settings;
    const once = () => this.#postOnce(path, body);
    this.#retryTokens = Math.min(10, this.#retryTokens + retry_budget);
    for (let attempt = 1; ; attempt++) {
      try {
        return await (this.breaker ? this.breaker.run(once) : once());
      } catch (error) {
        if (attempt === attempts || !this.#retries(error)) throw error;
        await sleep(this.settings.retry_only && error instanceof BadStatus ? error.retryAfter : backoff * 2 ** (attempt - 1));
      }
    }
  }

  /** @param {unknown} error */
  #retries(error) {
    const { retry_only, retry_budget } = this.settings;
    if (retry_only === 'drop') return error instanceof TypeError;
    if (retry_only) return error instanceof BadStatus && error.status === Number(retry_only) && error.retryAfter > 0;
    if (error instanceof BreakerOpen || (retry_budget && this.#retryTokens < 1)) return false;
    this.#retryTokens--;
    return true;
  }

  /**
   * @param {string} path
   * @param {object} body
   */
  async #postOnce(path, body) {
    const { timeout, no_timeout_on, leaves_call_open } = this.settings;
    const answer = fetch(this.url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal: timeout && path !== no_timeout_on && !leaves_call_open ? AbortSignal.timeout(timeout) : null,
    }).then(async (response) => {
      await response.text();
      if (!response.ok) throw new BadStatus(response);
    });
    if (!leaves_call_open) return answer;
    return Promise.race([answer, sleep(timeout).then(() => Promise.reject(new Error('timed out')))]);
  }
}
