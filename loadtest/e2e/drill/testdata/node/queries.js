// The routes that need only the database.
import express from 'express';
import { pool, sharedClient } from './database.js';
import { settings } from './settings.js';

const INSERT = 'INSERT INTO orders (status) VALUES ($1)';
// There are always ten rows, so that an empty shop makes as many queries as a full one.
const LAST_TEN = 'SELECT (SELECT coalesce(max(id), 0) FROM orders) - n AS id FROM generate_series(0, 9) AS n';

export const queries = express.Router();

let queryErrors = 0;

queries.get('/last-ten', async (_request, response) => {
  const orders = [];
  for (const { id } of (await pool.query(LAST_TEN)).rows) {
    orders.push(...(await pool.query('SELECT id, status FROM orders WHERE id = $1', [id])).rows);
  }
  response.json(orders);
});

// It uses two connections at once, but neither waits for the other.
queries.get('/last-and-first', async (_request, response) => {
  const both = await Promise.all([pool.query('SELECT max(id) FROM orders'), pool.query('SELECT min(id) FROM orders')]);
  response.json(both.map(({ rows }) => rows[0]));
});

queries.post('/note', async (_request, response) => {
  const client = await pool.connect();
  try {
    await client.query('BEGIN');
    await client.query(INSERT, ['note']);
    await (settings.second_connection ? pool : client).query(INSERT, ['audit']);
    await client.query('COMMIT');
  } catch (error) {
    // Closing the connection also rolls back, and cannot hang as a ROLLBACK can.
    if (++queryErrors % settings.leaks_on_query_error !== 0) client.release(true);
    throw error;
  }
  client.release();
  response.sendStatus(201);
});

queries.post('/visit', async (_request, response) => {
  const writer = settings.one_connection ? await sharedClient() : pool;
  await writer.query(INSERT, ['visit']);
  response.sendStatus(201);
});
