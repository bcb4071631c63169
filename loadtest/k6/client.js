// Sends one request, retrying if the stream's client does, and says what became of it.
import { sleep } from 'k6';
import exec from 'k6/execution';
import http from 'k6/http';

/** @typedef {import('./scenarios.js').Stream} Stream */
/** @typedef {import('./requests.js').Request} Request */
/**
 * @typedef {object} Answer Times are in milliseconds.
 * @property {'good' | 'shed' | 'pending' | 'failed'} outcome
 * @property {number} latency
 * @property {number} status 0 if there was no answer.
 * @property {number} connect
 * @property {number} [retryAfter]
 */

const replicas = {
  order: (__ENV.ORDER_URL || 'http://127.0.0.1:8080').split(','),
  auth: (__ENV.AUTH_URL || 'http://127.0.0.1:8081').split(','),
  tools: (__ENV.TOOLS_URL || 'http://127.0.0.1:8082').split(','),
};

/**
 * Requests go to a service's replicas in turn.
 * @param {Stream} stream
 * @param {Request} request
 */
function address(stream, request) {
  const urls = stream.viaNginx ? [__ENV.NGINX_URL] : replicas[request.service || 'order'];
  return urls[exec.scenario.iterationInTest % urls.length] + request.path;
}

/** @returns {string} */
export function logIn() {
  const response = http.post(`${replicas.auth[0]}/api/sessions`, JSON.stringify({ user: 'demo1', password: 'demo' }), {
    headers: { 'Content-Type': 'application/json' },
  });
  if (response.status !== 201) exec.test.abort(`logging in as demo1: ${response.status} ${response.body}`);
  return String(response.json('token'));
}

/**
 * Only a 503 is retried, and all attempts share the one deadline.
 * @param {Stream} stream
 * @param {Request} request
 * @param {string} token
 * @returns {Answer}
 */
export function send(stream, request, token) {
  const began = Date.now();
  let answer = attempt(stream, request, token, stream.deadline);
  for (let retries = stream.retries || 0; retries > 0 && answer.status === 503; retries--) {
    // Jitter, or everyone who was shed together would come back together.
    const pause = stream.retryAfter ? (answer.retryAfter || 0) + 1000 * Math.random() : 0;
    const left = stream.deadline - (Date.now() - began) - pause;
    if (left < 1) break;
    sleep(pause / 1000);
    answer = { ...attempt(stream, request, token, Math.round(left)), latency: Date.now() - began };
  }
  return answer;
}

/**
 * @param {Stream} stream
 * @param {Request} request
 * @param {string} token
 * @param {number} timeout
 * @returns {Answer}
 */
function attempt(stream, request, token, timeout) {
  const headers = { ...request.headers };
  if (request.body) headers['Content-Type'] = 'application/json';
  if (token) headers.Authorization = `Bearer ${token}`;
  if (stream.newConnections) headers.Connection = 'close';
  const url = address(stream, request);

  const began = Date.now();
  try {
    const response = http.request(request.method, url, request.body ? JSON.stringify(request.body) : null, {
      headers,
      timeout,
      redirects: 0,
      tags: { name: stream.request },
    });
    const { blocked, duration, connecting } = response.timings;
    return {
      outcome: blocked + duration > timeout ? 'failed' : classify(request, response),
      latency: blocked + duration,
      status: response.status,
      connect: connecting,
      retryAfter: 1000 * Number(response.headers['Retry-After']),
    };
  } catch {
    // No answer in time, or a body of the wrong shape.
    return { outcome: 'failed', latency: Date.now() - began, status: 0, connect: 0 };
  }
}

/**
 * @param {Request} request
 * @param {import('k6/http').Response} response
 * @returns {Answer['outcome']}
 */
function classify(request, { status, body }) {
  if (status === 503) return 'shed';
  if (status === 202) return 'pending';
  if (status !== request.status) return 'failed';
  const answer = (request.parse || JSON.parse)(String(body));
  if (request.isShed?.(answer)) return 'shed';
  return request.isRight(answer) ? 'good' : 'failed';
}
