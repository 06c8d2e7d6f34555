// The agent runs ahead of the client's scripts, in every page and in the service worker.
// `harness/src/stage/agent.rs` joins these modules into one function, so top-level names must differ.

/**
 * @typedef {{css: string, text?: string | null}} Selector
 *
 * @typedef {object} Conditions What the harness decides for the whole notebook.
 * @property {number} now Milliseconds since the scenario began.
 * @property {number} wallOffset What to add to `now` for the notebook's wall clock.
 * @property {boolean} online
 * @property {boolean} storageFull
 *
 * @typedef {object} Settings
 * @property {string[]} api Path prefixes of the requests to record.
 * @property {[string, string][]} stores The databases and stores whose commits to report.
 * @property {Record<string, Selector>} signs
 * @property {boolean} realTime
 * @property {string[]} allowed The other origins that the browser may reach.
 * @property {Conditions} conditions As they were when this script was served, which may be long ago.
 */

/** @type {Settings} */
// @ts-expect-error: the argument of the function that the harness puts around the agent.
export const settings = SETTINGS;

/** @param {URL} url */
export const isApi = (url) =>
  url.origin === location.origin && settings.api.some((prefix) => url.pathname.startsWith(prefix));

export const conditions = { ...settings.conditions };

/** Paths that no outage cuts and no worker sees. */
export const AGENT_PATH = "/__agent/";
