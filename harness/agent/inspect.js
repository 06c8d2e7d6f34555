// The agent's entry in the empty page from which `inspect` reads a store. It has no socket.

import { commands, wellFormed } from "./channel.js";
import { decodeForAny, hooks } from "./hooks.js";
import "./dump.js";

commands.databases = async () => (await indexedDB.databases()).map(({ name }) => name);

/** @param {{values: [string, unknown][], user: object}} argument One failure does not spoil the others. */
commands.decodeEach = ({ values, user }) =>
  Promise.all(
    values.map((value) =>
      decodeForAny(value, [user]).then(
        (decoded) => ({ Ok: decoded ?? null }),
        (error) => ({ Err: String(error) }),
      ),
    ),
  );

Object.defineProperty(window, "__wlsAgent", {
  value: {
    hooks,
    /** @type {(name: string, argument: string) => Promise<string>} JSON text passes every driver unchanged. */
    call: async (name, argument) => JSON.stringify(await commands[name](JSON.parse(argument)), wellFormed),
  },
});
