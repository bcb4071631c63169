// The shapes of a page's data: see model.Scene, spec.Play and result.Window. Times are in milliseconds.

/**
 * @typedef {Record<string, number>} Numbers
 * @typedef {{name: string, slots?: string[], wait?: string, queue: string, abandoned?: string}} GateSettings
 *
 * @typedef {object} Step
 * @property {GateSettings} [gate]
 * @property {number} [work]
 * @property {string} [delay]
 * @property {number} [times]
 * @property {Step[]} [inner]
 * @property {boolean} [parallel]
 * @property {string} [timeout]
 * @property {string} [onFailure]
 *
 * @typedef {Record<'from' | 'until' | 'rate' | 'users' | 'think' | 'ramp' | 'deadline', number>} Load
 * @typedef {Load & {name: string, gaps?: number[], serverDeadline: string, ignoreDisconnect: boolean, path: Step}} Stream
 * @typedef {{duration: number, settings: Numbers, faults: {at: number, set: Numbers}[], streams: Stream[]}} Scene
 *
 * @typedef {{name: string, offered: number, goodput: number, p99_ms: number | null}} Traffic
 * @typedef {{name: string, limit: number, peak_in_use: number, peak_waiting: number, hold_ms: number | null}} RecordedGate
 * @typedef {{name: string, from_s: number, to_s: number, streams: Traffic[], gates: RecordedGate[] | null}} Window
 * @typedef {{name: string, role: string, title: string, scene: Scene | null, needs: string, recorded: Window[]}} Variant
 *
 * @typedef {{name: string, label: string, from: number, to: number, step: number, duration: boolean}} Slider
 * @typedef {{text: string, window: string, goodput: Numbers, with: Numbers}} Challenge
 * @typedef {{sliders: Slider[], challenge: Challenge, variants: Variant[], watch: string[]}} Lab
 *
 * @typedef {{variant: Variant, window: string, moved: Numbers}} Choice What the reader has chosen.
 * @typedef {import('../../console/page/types.js').Gate} Reading
 */
export {};
