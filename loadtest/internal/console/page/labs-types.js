// The shapes of what the labs' routes answer.

/**
 * @typedef {object} LabsState
 * @property {string} running
 * @property {Progress | null} progress
 * @property {{id: string, lab: string, result?: string, trouble?: string} | null} last_run
 *
 * @typedef {{variant: number, variants: number, name: string, title: string, loading: boolean, share: number}} Progress
 *
 * @typedef {object} LabsCatalog
 * @property {{name: string, title: string}[]} labs
 *
 * @typedef {object} Lesson
 * @property {string} name
 * @property {string} title
 * @property {string} story HTML.
 * @property {string} code HTML.
 * @property {string} question
 * @property {string[]} choices
 * @property {number} seconds
 * @property {{name: string, verdict: string, started: string}[]} results
 *
 * @typedef {object} Outcome
 * @property {{lab: string, title: string, verdict: string, report: string}} result
 * @property {string} predicted It is empty if nobody made a prediction.
 * @property {boolean} right
 * @property {string} answer It is empty for a lab that is not built in.
 */
export {};
