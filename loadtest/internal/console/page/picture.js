// The path of a request, from order's door to the providers.
import { byId, field } from './dom.js';
import { gateCard } from './gate.js';

const DEPENDENCIES = ['payment', 'inventory', 'shipping', 'loyalty'];

/** The gates that are always shown, by group. Each bulkhead is on the same row as its provider. */
const USUAL = {
  door: ['order.workers', 'order.connections'],
  inside: ['order.db', 'order.summary'],
  bulkheads: [...DEPENDENCIES.map((name) => `order.${name}`), 'order.auth'],
  providers: [...DEPENDENCIES.map((name) => `${name}.capacity`), 'auth.db'],
};
const TALL = ['order.workers', 'order.db'];

/** Any other gate joins them while it matters, and for this long after. */
const LINGER_MS = 8000;

/** @type {Map<string, ReturnType<typeof gateCard> & {until: number}>} */
const cards = new Map();

/** @param {import('./types.js').Gate} gate */
function groupOf({ service, kind = '' }) {
  if (service !== 'order') return service === 'tools' ? 'tools' : 'providers';
  return { connections: 'door', workers: 'door', dependency: 'bulkheads', shared: 'bulkheads' }[kind] ?? 'inside';
}

/**
 * @param {string} name
 * @param {string} group
 * @param {number} until
 */
function add(name, group, until) {
  // The group's heading says the rest.
  const title = name.replace(/^(order|tools)\.|\.capacity$/, '').replace('.', '’s ');
  const card = { ...gateCard(title, TALL.includes(name)), until };
  card.element.dataset.gate = name;
  card.element.classList.toggle('called', group === 'providers' && until === Infinity);
  cards.set(name, card);
  byId(group).append(card.element);
  return card;
}

export function setUpPicture() {
  for (const [group, names] of Object.entries(USUAL)) names.forEach((name) => add(name, group, Infinity));
  byId('door').append(byId('legend'));
}

/** @param {import('./types.js').State} state */
export function showPicture(state) {
  const gates = new Map(state.gates.map((gate) => [`${gate.service}.${gate.resource}`, gate]));
  const now = Date.now();
  for (const [name, gate] of gates) {
    const card = cards.get(name) ?? add(name, groupOf(gate), 0);
    if (gate.full || gate.waiting > 1) card.until = Math.max(card.until, now + LINGER_MS);
  }
  for (const card of cards.values()) card.element.hidden = card.until < now && !field('every-gate').checked;
  byId('tools').hidden = !byId('tools').querySelector('.gate:not([hidden])');
  for (const [name, card] of cards) {
    if (!card.element.hidden) card.update(gates.get(name), state.down.includes(name.split('.')[0]));
  }
}
