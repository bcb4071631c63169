// The shapes of what the mystery's routes answer.

/**
 * @typedef {import('./types.js').Diagnosis} Diagnosis
 * @typedef {{resource: string, cause: string}} Guess
 *
 * @typedef {object} Mystery
 * @property {number} seed
 * @property {string} story
 * @property {string} started
 * @property {Guess} [guess] This and the rest come with the answer.
 * @property {Guess} [truth]
 * @property {Diagnosis} [diagnosis]
 * @property {Record<string, string>} [settings]
 * @property {number} [target]
 * @property {string[]} [ruled_out]
 * @property {Recovery} [recovery]
 *
 * @typedef {{goodput: number, target: number, mended: boolean, finding: string, headline: string, explanation: string}} Recovery
 *
 * @typedef {object} MysteryState
 * @property {Mystery | null} mystery
 *
 * @typedef {object} MysteryCatalog
 * @property {string[]} resources
 * @property {{name: string, meaning: string, lab?: string}[]} causes
 */
export {};
