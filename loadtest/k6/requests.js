// The kinds of request that a stream can send, and what a right answer to each looks like.
import { tools } from './tools.js';

/**
 * @typedef {object} Request
 * @property {'GET' | 'POST'} method
 * @property {string} path
 * @property {number} status The status of a right answer.
 * @property {(body: any) => boolean} isRight Judges the parsed body of such an answer.
 * @property {(text: string) => any} [parse] For an answer that is not one JSON document.
 * @property {object} [body]
 * @property {boolean} [signedIn]
 * @property {'order' | 'auth' | 'tools'} [service] Order, unless given.
 * @property {Record<string, string>} [headers]
 * @property {(body: any) => boolean} [isShed] For a protocol that sheds with a good status.
 */

const PRODUCTS = 1000;
const SAMPLE_ORDERS = 100;

/**
 * Parses server-sent events that each have one line of JSON.
 * @param {string} text
 * @returns {any[]}
 */
function events(text) {
  return text.trimEnd().split('\n\n').map((event) => JSON.parse(event.replace(/^data: /, '')));
}

/**
 * Each kind builds its nth request. Going round the products keeps checkouts off each other's rows.
 * @type {Record<string, (n: number) => Request>}
 */
export const requests = {
  checkout(n) {
    const product = 1 + (n % PRODUCTS);
    const priceCents = 100 * (1 + (product % 50)) + 99;
    return {
      method: 'POST',
      path: '/api/orders',
      body: { items: [{ sku: `SKU-${product}`, quantity: 1 }] },
      signedIn: true,
      status: 201,
      isRight: (order) => order.id > 0 && order.status === 'paid' && order.total_cents === priceCents,
    };
  },

  read(n) {
    const id = 1 + (n % SAMPLE_ORDERS);
    return {
      method: 'GET',
      path: `/api/orders/${id}`,
      status: 200,
      isRight: (order) => order.id === id && order.total_cents > 0 && order.items.length > 0,
    };
  },

  summary(n) {
    const id = 1 + (n % SAMPLE_ORDERS);
    return {
      method: 'GET',
      path: `/api/orders/${id}/summary`,
      status: 200,
      isRight: ({ order, inventory, shipping, loyalty }) =>
        order.id === id && [inventory, shipping, loyalty].every((part) => part.order_id === id),
    };
  },

  health() {
    return { method: 'GET', path: '/health', status: 200, isRight: (body) => body.status === 'ok' };
  },

  hot_checkout: () => requests.checkout(0),

  signed_read: (n) => ({ ...requests.read(n), signedIn: true }),

  receipt(n) {
    const id = 1 + (n % SAMPLE_ORDERS);
    return {
      method: 'GET',
      path: `/api/orders/${id}/receipt`,
      status: 200,
      isRight: ({ order, digest }) => order.id === id && digest.length === 64,
    };
  },

  explanation(n) {
    const id = 1 + (n % SAMPLE_ORDERS);
    return {
      method: 'POST',
      path: `/api/orders/${id}/explanation`,
      status: 200,
      parse: events,
      // The status is sent with the first word, so only the last event shows that the answer is whole.
      isRight: (all) => all.length > 1 && all[all.length - 1].done === true && all[all.length - 1].order_id === id,
    };
  },

  login(n) {
    return {
      service: 'auth',
      method: 'POST',
      path: '/api/sessions',
      body: { user: `demo${1 + (n % 9)}`, password: 'demo' },
      status: 201,
      isRight: ({ token }) => token.length > 0,
    };
  },

  introspect() {
    return {
      service: 'auth',
      method: 'GET',
      path: '/api/sessions/current',
      signedIn: true,
      status: 200,
      isRight: (session) => session.user_id > 0,
    };
  },

  ...tools,
};
