// The shapes of what the console's routes answer.

/**
 * @typedef {object} Gate
 * @property {string} service
 * @property {string} resource
 * @property {string} [kind]
 * @property {number} limit 0 is unlimited.
 * @property {number} in_use
 * @property {number} waiting
 * @property {number} rejected A rate.
 * @property {number} hold_ms
 * @property {boolean} full
 * @property {boolean} [breaker_open]
 *
 * @typedef {Record<'offered' | 'goodput' | 'backlog' | 'shed' | 'failed' | 'p50_ms' | 'p95_ms', number>} Traffic
 * @typedef {Traffic & {name: string, arrivals?: string}} Stream
 * @typedef {{service: string, restarted: boolean, settings: Record<string, string> | null}} Loss
 * @typedef {{cause: string, evidence: string, lab?: string}} Diagnosis
 *
 * @typedef {StackState & import('./labs-types.js').LabsState & import('./mystery-types.js').MysteryState} State
 * @typedef {StackCatalog & import('./labs-types.js').LabsCatalog & import('./mystery-types.js').MysteryCatalog} Catalog
 *
 * @typedef {object} StackState
 * @property {Gate[]} gates
 * @property {string[]} down Services, and PostgreSQL.
 * @property {string[]} restarted
 * @property {Traffic} traffic Of all streams together.
 * @property {Stream[]} streams
 * @property {boolean} background
 * @property {string} kind What is loading the stack: run, hold, console, mystery, or nothing.
 * @property {string} lab
 * @property {string} variant
 * @property {Record<string, string> | null} settings
 * @property {Record<string, string>} started What Reset returns to, where that is not the default.
 * @property {Record<string, number>} load
 * @property {string} trouble
 * @property {Record<string, number> | null} stopped_load
 * @property {Loss[]} lost
 * @property {number} resets
 * @property {string} instance It changes when the console restarts.
 * @property {boolean} locked
 *
 * @typedef {object} Setting
 * @property {string} name
 * @property {'int' | 'float' | 'duration' | 'bool' | 'choice' | 'text'} type
 * @property {string} default
 * @property {string} [min]
 * @property {string} [max]
 * @property {string[]} [choices]
 * @property {string} help
 * @property {boolean} world It stands for a provider or a fault, and not for a choice of ours.
 *
 * @typedef {object} StackCatalog
 * @property {Setting[]} settings
 * @property {{name: string, url: string}[] | null} links
 * @property {string[]} streams
 * @property {number} most_rate
 */
export {};
