// A card for each stream of requests: its goodput and its latency, now and over the last minute.
import { SPAN_MS, chart } from './charts.js';
import { byId, count, draw, make, time, write } from './dom.js';

/**
 * @typedef {import('./types.js').State} State
 * @typedef {import('./types.js').Traffic} Traffic
 */

const BACKGROUND = 'background traffic';
/** A new load needs a moment to get its first answers, so a stream is marked only when its trouble lasts. */
const POOR_MS = 1500;

/** @param {Traffic} traffic */
function troubleOf({ offered, goodput, shed, failed, p95_ms }) {
  // At a low rate, one answer more or less in a reading is chance.
  if (goodput < 0.8 * offered && (offered >= 5 || shed + failed > 0)) return 'LOW GOODPUT';
  return p95_ms >= 1000 ? 'SLOW' : '';
}

/** @param {string} name */
function streamCard(name) {
  const [flag, goodput, latency, losses] = ['flag', 'goodput', 'latency', 'losses'].map((className) => make('b', { className }));
  const [rates, times] = [draw('svg', { 'aria-hidden': 'true' }), draw('svg', { 'aria-hidden': 'true' })];
  const figure = (/** @type {string} */ title, /** @type {Node} */ value, /** @type {Node} */ svg) =>
    make('figure', {}, make('figcaption', {}, make('span', {}, `${title} `), value), svg);
  const backlog = make('span', { className: 'quiet backlog' });
  const arrivals = make('p', { className: 'quiet', hidden: true });
  const element = make('article', { className: 'stream' }, make('div', { className: 'line' }, make('h3', {}, name), flag),
    figure('goodput', goodput, rates), figure('p95 latency', latency, times), make('p', { className: 'rest' }, losses, ' ', backlog), arrivals);
  element.dataset.stream = name;
  if (name === BACKGROUND) {
    element.append(make('p', { className: 'quiet' }, 'The stack sends itself a few requests, so that the dashboards have something to show. They pause while you send a load or run a lab.'));
  }

  /** @type {{at: number, traffic: Traffic}[]} */
  let history = [];
  let wellAt = Date.now();

  /** @param {import('./types.js').Stream} traffic */
  function update(traffic) {
    arrivals.hidden = !traffic.arrivals;
    write(arrivals, traffic.arrivals ? `Arrivals: ${traffic.arrivals}` : '');
    const now = Date.now();
    history = [...history.filter(({ at }) => now - at < SPAN_MS), { at: now, traffic }];
    const trouble = troubleOf(traffic);
    if (!trouble) wellAt = now;
    const poor = now - wellAt > POOR_MS;
    element.classList.toggle('poor', poor);
    write(flag, poor ? trouble : '');
    write(goodput, traffic.offered ? `${count(traffic.goodput)} of ${count(traffic.offered)}/s` : 'no load');
    // Answers arrive in bursts, so a few more than were sent is chance.
    write(backlog, traffic.backlog < Math.max(5, 0.2 * traffic.offered) ? '' : `${count(traffic.backlog)}/s more from a backlog`);
    write(latency, traffic.p95_ms ? time(traffic.p95_ms) : '–');
    write(losses, Object.entries({ shed: traffic.shed, 'failed or pending': traffic.failed })
      .filter(([, rate]) => rate >= 0.5).map(([what, rate]) => `${count(rate)}/s ${what}`).join(', '));
    chart(rates, history, ['offered', 'goodput'], (rate) => `${count(rate)}/s`);
    chart(times, history, ['p95_ms'], time);
  }
  return { element, update };
}

/** @type {Map<string, ReturnType<typeof streamCard>>} */
const cards = new Map();
let source = '';

/**
 * The streams to show. Background traffic has six, of a request or two a second, so it is shown as one.
 * @param {State} state
 * @returns {import('./types.js').Stream[]}
 */
function shownStreams({ background, traffic, streams, kind, load }) {
  if (background) return [{ ...traffic, name: BACKGROUND }];
  return streams.filter(({ name }) => kind !== 'console' || load[name]);
}

/** @param {State} state */
export function showStreams(state) {
  // Streams of two activities may share a name, but not a history.
  const now = `${state.kind} ${state.lab}`;
  if (now !== source) cards.clear();
  source = now;

  const streams = shownStreams(state);
  for (const name of cards.keys()) if (!streams.some((stream) => stream.name === name)) cards.delete(name);
  const shown = streams.map((stream) => {
    const card = cards.get(stream.name) ?? streamCard(stream.name);
    cards.set(stream.name, card);
    return card;
  });
  const list = byId('stream-cards');
  if (shown.length !== list.children.length || shown.some(({ element }) => !element.isConnected)) list.replaceChildren(...shown.map(({ element }) => element));
  shown.forEach((card, i) => card.update(streams[i]));
  byId('no-load').hidden = shown.length > 0;
  write(byId('no-load'), state.kind || state.running ? 'The load is starting…' : 'No requests are being sent. Press “Set up the first lesson”, or move a slider under Controls.');
}
