import { env } from 'node:process';
import pg from 'pg';
import { settings } from './settings.js';

const options = {
  connectionString: env.DATABASE_URL,
  connectionTimeoutMillis: settings.pool_wait,
  query_timeout: settings.query_timeout,
};

/** @param {Error} error */
function lost(error) {
  console.error(`lost a connection: ${error.message}`);
}

export const pool = new pg.Pool({ ...options, max: settings.pool, idleTimeoutMillis: settings.idle_for });

// Node exits on an error event with no listener. The pool has an idle client's, and a client in use has its own.
if (settings.error_listeners) pool.on('error', lost).on('connect', (client) => client.on('error', lost));

/** @type {Promise<pg.Client> | undefined} */
let shared;

/** One client for all requests. Unlike a pool, it does not connect again. */
export function sharedClient() {
  shared ??= (async () => {
    const client = new pg.Client(options).on('error', lost);
    await client.connect();
    return client;
  })();
  return shared;
}
