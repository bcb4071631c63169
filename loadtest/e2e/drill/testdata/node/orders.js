import { env } from 'node:process';
import { pool } from './database.js';
import { Dependency, isServerError } from './dependency.js';
import { settings } from './settings.js';

/** @import pg from 'pg' */

export { pool };
export const payment = new Dependency('payment', env.PAYMENT_URL);
export const shipping = new Dependency('shipping', env.SHIPPING_URL);

let serverErrors = 0;

/**
 * Given the pool, it holds a connection for each query alone.
 * @param {pg.Pool | pg.PoolClient} db
 * @returns {Promise<string>} the order's id
 */
async function placeOrder(db) {
  const { rows: [{ id }] } = await db.query(`INSERT INTO orders (status) VALUES ('pending') RETURNING id`);
  try {
    await payment.post('/charges', { order: id });
  } catch (error) {
    if (isServerError(error)) await noteOutage(db, id, error);
    throw error;
  }
  await db.query(`UPDATE orders SET status = 'paid' WHERE id = $1`, [id]);
  return id;
}

/**
 * @param {pg.Pool | pg.PoolClient} db
 * @param {string} id
 * @param {unknown} error
 */
async function noteOutage(db, id, error) {
  const writer = ++serverErrors % settings.leaks_connection === 0 ? await pool.connect() : db;
  await writer.query(`UPDATE orders SET status = 'failed' WHERE id = $1`, [id]);
  // Nothing awaits this, and Node exits on a rejection that nothing handles.
  if (settings.crashes) Promise.reject(error);
}

/** @param {pg.PoolClient} client */
async function placeOrderInTransaction(client) {
  await client.query('BEGIN');
  try {
    const id = await placeOrder(client);
    await client.query('COMMIT');
    return id;
  } catch (error) {
    await client.query('ROLLBACK');
    throw error;
  }
}

/** @param {(client: pg.PoolClient) => Promise<string>} work */
async function withClient(work) {
  const client = await pool.connect();
  try {
    return await work(client);
  } finally {
    client.release();
  }
}

export function buy() {
  if (settings.in_transaction) return withClient(placeOrderInTransaction);
  if (settings.holds_connection) return withClient(placeOrder);
  return placeOrder(pool);
}

export async function lastOrder() {
  const { rows } = await pool.query('SELECT max(id) AS id FROM orders');
  return rows[0];
}

export async function chargeFailedOrders() {
  const { rows } = await pool.query(`SELECT id FROM orders WHERE status = 'failed' ORDER BY id LIMIT 5`);
  for (const { id } of rows) {
    await payment.admit(() => payment.post('/charges', { order: id }));
    await pool.query(`UPDATE orders SET status = 'paid' WHERE id = $1`, [id]);
  }
}
