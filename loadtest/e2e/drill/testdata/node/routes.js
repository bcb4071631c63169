import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import express from 'express';
import { buy, lastOrder, payment, pool, shipping } from './orders.js';

export const routes = express.Router();

routes.get('/last', async (_request, response) => {
  response.json(await lastOrder());
});

routes.get('/report', async (_request, response) => {
  await sleep(400);
  response.json(await lastOrder());
});

routes.post('/buy', async (_request, response) => {
  response.status(201).json({ id: await payment.admit(buy) });
});

routes.post('/buy-with-receipt', async (_request, response) => {
  await payment.admit(async () => payment.post('/receipts', { order: await buy() }));
  response.sendStatus(201);
});

routes.post('/buy-later', (_request, response) => {
  payment.permits(buy).catch(() => {}); // the order stays pending
  response.sendStatus(202);
});

// The wait stands for slow work elsewhere, such as a language model's.
routes.post('/buy-with-advice', async (_request, response) => {
  await sleep(5000);
  response.status(201).json({ id: await payment.admit(buy) });
});

routes.post('/refund', async (_request, response) => {
  await payment.admit(() => payment.post('/refunds', { refund: randomUUID() }));
  response.sendStatus(201);
});

routes.get('/statement', async (_request, response) => {
  await payment.admit(async () => {
    for (let month = 1; month <= 16; month++) await payment.post(`/months/${month}`, {});
  });
  response.json(await lastOrder());
});

routes.post('/ship', async (_request, response) => {
  const { rows: [{ id }] } = await pool.query(`INSERT INTO orders (status) VALUES ('shipped') RETURNING id`);
  await shipping.admit(() => shipping.post('/parcels', { order: id }));
  response.sendStatus(201);
});
