import { randomUUID } from 'node:crypto';
import { exit } from 'node:process';
import pLimit from 'p-limit';
import { settings } from './settings.js';

/** @typedef {(...args: Parameters<import('express').RequestHandler>) => void} Handler */

/**
 * Node has no worker threads to run out of, until a limit on all requests together gives it some.
 * @returns {Handler}
 */
export function fewWorkers() {
  const requests = pLimit(settings.workers);
  return (_request, response, next) => {
    const closed = new Promise((resolve) => response.once('close', resolve));
    requests(() => {
      if (!response.closed) next();
      return closed;
    });
  };
}

/** @type {Handler} */
export function watchdog(_request, response, next) {
  const timer = setTimeout(() => exit(1), settings.killed_after);
  response.once('close', () => clearTimeout(timer));
  next();
}

/** @returns {Handler} */
export function rateLimit() {
  let used = 0;
  setInterval(() => (used = 0), 15 * 60_000);
  return (_request, response, next) => {
    if (settings.quota_headers) response.set('RateLimit-Remaining', String(Math.max(0, settings.quota - used - 1)));
    if (used++ < settings.quota) next();
    else response.status(429).send('Too many requests, please try again later.');
  };
}

/** @type {Map<string, number>} */
const expiries = new Map();

/** @type {Handler} */
export function logIn(_request, response) {
  const token = randomUUID();
  expiries.set(`Bearer ${token}`, Date.now() + settings.token_lasts);
  response.json({ token });
}

/** @type {Handler} */
export function needsToken(request, response, next) {
  if (Date.now() < (expiries.get(request.get('authorization') ?? '') ?? 0)) next();
  else response.status(401).json({ error: 'log in again' });
}
