// The scenarios as harness/examples/bench/peers/plan.rs resolves them: every name a URL, every value made up.

import { readFileSync } from "node:fs";

/**
 * @typedef {({ goto: string } | { click: string } | { into: string, text: string })[]} Recipe
 * @typedef {{ contentType: string | null, dirty: boolean, status: number }} EntryState
 *
 * @typedef {{ do: "login", user: string, preload: string[] }} Login
 * @typedef {{ do: "save", url: string, body: string, recipe: Recipe | null }} Save
 * @typedef {{ do: "read", url: string, strategy: string, recipe: Recipe | null }} Read
 * @typedef {{ do: "send", url: string, recipe: Recipe }} Send
 * @typedef {{ do: "network", to: string, browserOnline: boolean, lasts: number }} Network
 * @typedef {{ do: "expect", answer: boolean | null, atBackend: string[] | "all", stored: string[],
 *   sent: string[] | null, signs: Record<string, boolean> }} Expect
 * @typedef {Login | Save | Read | Send | Network | Expect
 *   | { do: "logout" | "reload" }
 *   | { do: "control", method: string, path: string, body: unknown }
 *   | { do: "wait", lasts: number }
 *   | { do: "snapshot", entries: Record<string, EntryState> }} Step
 *
 * @typedef {object} Plan
 * @property {string} mock
 * @property {string} browser
 * @property {{ args: string[], without: string[] }} lean The harness's own settings for speed.
 * @property {string} client
 * @property {string} output
 * @property {{ database: string, name: string, ignoreKeys: string[] }} store
 * @property {Record<string, string>} signs
 * @property {Recipe} logout
 * @property {{ offline: number, online: number }} notices
 * @property {{ name: string, start: number, steps: Step[] }[]} scenarios
 */

if (!process.env.WLS_PLAN) throw new Error("These tests are run by scripts/bench.");

/** @type {Plan} */
export const plan = JSON.parse(readFileSync(process.env.WLS_PLAN, "utf8"));
