// The profile's own code, which the harness serves after the agent.

import { commands } from "./channel.js";
import { encodeWhole, revive } from "./values.js";

/** @type {Record<string, Function>} */
export const hooks = {};

/** @param {string} name */
export function hook(name) {
  if (typeof hooks[name] !== "function")
    throw new Error("it has a syntax error, or defines no such function");
  return hooks[name];
}

/**
 * @param {[string, unknown]} encoded
 * @param {object[]} users
 * @returns {Promise<unknown>}
 */
export async function decodeForAny([name, value], [user, ...others]) {
  try {
    return await encodeWhole(await hook(name)(revive(value), user));
  } catch (error) {
    if (others.length === 0) throw error;
    return decodeForAny([name, value], others);
  }
}

/** @param {{values: [string, unknown][], users: object[]}} argument */
commands.decode = ({ values, users }) => Promise.all(values.map((value) => decodeForAny(value, users)));
