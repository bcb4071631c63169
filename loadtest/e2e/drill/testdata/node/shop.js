// A shop for `lab drill` to examine: Express, node-postgres and fetch.
// settings.js lists its flaws. Do not copy it: copy the recipes.
import cluster from 'node:cluster';
import { env } from 'node:process';
import express from 'express';
import { Full } from './dependency.js';
import { fewWorkers, logIn, needsToken, rateLimit, watchdog } from './middleware.js';
import { chargeFailedOrders, lastOrder, payment } from './orders.js';
import { queries } from './queries.js';
import { routes } from './routes.js';
import { settings } from './settings.js';

/**
 * @param {express.Request} _request
 * @param {express.Response} response
 */
async function health(_request, response) {
  if (settings.health_queries) await lastOrder();
  response.json({ status: 'ok' });
}

/** @type {express.ErrorRequestHandler} */
function failed(error, _request, response, next) {
  if (response.headersSent) return next(error);
  // With a queue before the limit, a refusal is a 429.
  const refusal = settings.waiting ? 429 : 503;
  response.status(error instanceof Full ? refusal : 502).json({ error: String(error) });
}

/**
 * @param {number} interval
 * @param {() => Promise<void>} job
 */
function every(interval, job) {
  if (interval) setInterval(() => job().catch(() => {}), interval); // its next run tries again
}

function serve() {
  const app = express();
  if (settings.workers) app.use(fewWorkers());
  if (settings.killed_after) app.use(watchdog);
  if (settings.quota) app.use('/buy', rateLimit());
  if (settings.token_lasts) app.post('/login', logIn).use('/buy', needsToken);
  app.get('/health', health).use(routes, queries, failed).listen(Number(env.PORT), '127.0.0.1');
  if (settings.health_apart) express().get('/health', health).listen(Number(env.HEALTH_PORT), '127.0.0.1');

  every(settings.polls_every, () => payment.post('/status', {}));
  every(settings.reconciles_every, chargeFailedOrders);
}

if (settings.processes > 1 && cluster.isPrimary) {
  for (let i = 0; i < settings.processes; i++) cluster.fork();
  cluster.on('exit', () => cluster.fork());
} else {
  serve();
}
