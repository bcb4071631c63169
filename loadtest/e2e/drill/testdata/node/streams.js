// A shop that passes a model's answer on as it comes: Express, node-postgres and fetch.
// SETTINGS chooses among the words below. Do not copy it: copy the recipes.
import assert from 'node:assert';
import { env } from 'node:process';
import express from 'express';
import pg from 'pg';

const flaws = ['in_transaction', 'holds_connection', 'timeout_ends_at_headers', 'limit_ends_at_headers', 'leaks_permit'];
const set = new Set(env.SETTINGS?.match(/\S+/g));
for (const word of set) assert([...flaws, 'ignores_body'].includes(word), `unknown setting ${word}`);

const limit = 20;
const timeout = 1000;
const pool = new pg.Pool({ connectionString: env.DATABASE_URL, max: 10 });
const update = 'UPDATE orders SET status = $2 WHERE id = $1';
let chats = 0;

/**
 * @param {string} order
 * @param {AsyncIterable<string>} answer
 * @param {express.Response} response
 * @param {NodeJS.Timeout} timer
 */
async function passOn(order, answer, response, timer) {
  /** @type {pg.PoolClient | undefined} */
  let client;
  let text = '';
  try {
    for await (const piece of answer) {
      timer.refresh();
      if (!client && (set.has('in_transaction') || set.has('holds_connection'))) {
        client = await pool.connect();
        if (set.has('in_transaction')) await client.query('BEGIN');
        await client.query(update, [order, 'answering']);
      }
      text += piece;
      response.write(piece);
    }
    await (client ?? pool).query(update, [order, text]);
  } finally {
    if (set.has('in_transaction')) await client?.query('COMMIT');
    client?.release();
  }
}

/**
 * @param {express.Response} response
 * @param {() => void} release
 */
async function chat(response, release) {
  const abort = new AbortController();
  response.on('close', () => response.writableFinished || abort.abort());
  const { rows: [{ id }] } = await pool.query(`INSERT INTO orders (status) VALUES ('asked') RETURNING id`);
  const timer = setTimeout(() => abort.abort(), timeout);
  try {
    const answer = await fetch(`${env.PAYMENT_URL}/chat`, { method: 'POST', body: JSON.stringify({ id }), signal: abort.signal });
    if (set.has('timeout_ends_at_headers')) clearTimeout(timer);
    if (set.has('limit_ends_at_headers')) release();
    if (!answer.ok || !answer.body) throw new Error(`answered ${answer.status}: ${await answer.text()}`);
    if (!set.has('ignores_body')) await passOn(id, answer.body.pipeThrough(new TextDecoderStream()), response, timer);
    response.end('data: done\n\n');
  } finally {
    clearTimeout(timer);
  }
}

const app = express();

app.get('/health', (_request, response) => {
  response.json({ status: 'ok' });
});

app.get('/last', async (_request, response) => {
  response.json((await pool.query('SELECT max(id) AS id FROM orders')).rows[0]);
});

app.post('/chat', async (_request, response) => {
  if (chats >= limit) return void response.sendStatus(503);
  chats++;
  let held = true;
  const release = () => {
    if (held) chats--;
    held = false;
  };
  // An answer whose client has left never finishes.
  if (set.has('leaks_permit')) response.on('finish', release);
  try {
    await chat(response, release);
  } catch {
    if (response.headersSent) response.destroy();
    else response.sendStatus(502);
  } finally {
    if (!set.has('leaks_permit')) release();
  }
});

app.listen(Number(env.PORT), '127.0.0.1');
