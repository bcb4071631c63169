// SETTINGS chooses how the shop behaves, as in "limit=8 in_transaction". With none it is sound while its database is well.
import { env } from 'node:process';

export const settings = {
  pool: 10,
  // Calls to a dependency at once, and how many more requests may wait for their turn.
  limit: 20,
  waiting: 0,
  // In milliseconds, as all times are. 0 is none.
  timeout: 1000,
  // The path of the one call that has no timeout.
  no_timeout_on: '',
  leaves_call_open: false,

  attempts: 1,
  backoff: 0,
  // "503", "429" or "drop". Otherwise every failure is retried.
  retry_only: '',
  // The share of calls that may be retried. 0 is no budget.
  retry_budget: 0,
  // How many calls the breaker judges. 0 is no breaker.
  breaker: 0,
  breaker_open: 60_000,

  holds_connection: false,
  in_transaction: false,
  // One in so many 5xx loses it. 0 is none.
  leaks_permit: 0,
  leaks_connection: 0,
  crashes: false,
  // A watchdog ends the process when a request has been open for this long.
  killed_after: 0,

  // These are node-postgres's defaults. It takes the first three to be sound when the database hangs or is cut.
  pool_wait: 0,
  query_timeout: 0,
  error_listeners: false,
  idle_for: 10_000,
  // /note queries the pool while it has a transaction, and /visit uses one client that is never replaced.
  second_connection: false,
  one_connection: false,
  // One in so many failed transactions of /note loses its connection.
  leaks_on_query_error: 0,

  // A limit on all requests together.
  workers: 0,
  processes: 1,
  health_apart: false,
  health_queries: false,
  token_lasts: 0,
  // Purchases for each quarter of an hour, and whether the 429 says so in its headers.
  quota: 0,
  quota_headers: false,
  // A timer asks payment how it is, and another charges failed orders again.
  polls_every: 0,
  reconciles_every: 0,
  // The one dependency that these settings are for. The other then has the defaults.
  only: '',
};

export const defaults = { ...settings };

for (const word of env.SETTINGS?.match(/\S+/g) ?? []) {
  const [name, value] = word.split('=');
  if (!(name in settings)) throw new Error(`unknown setting ${name}`);
  Object.assign(settings, { [name]: value === undefined || (typeof Reflect.get(settings, name) === 'number' ? Number(value) : value) });
}
