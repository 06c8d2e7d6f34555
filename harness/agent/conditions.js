// Applies what the harness decides: the time, what the browser believes of the line, and storage.

import { busy } from "./activity.js";
import { commands } from "./channel.js";
import { correctClock } from "./clock.js";
import { conditions } from "./settings.js";

const { promise: conditionsArrived, resolve: announceConditions } = Promise.withResolvers();
const stopConnecting = busy("connecting");

/** A restarted worker knows neither the time nor the line until `arrived`. */
export const start = { known: false, arrived: conditionsArrived };

/** @param {import("./settings.js").Conditions} first */
export function assumeConditions(first) {
  correctClock(first.now);
  Object.assign(conditions, first);
  start.known = true;
  announceConditions(undefined);
}

/** @param {import("./settings.js").Conditions} next */
commands.conditions = (next) => {
  if (!start.known) assumeConditions(next);
  stopConnecting();
  Object.assign(conditions, next);
};

Object.defineProperty(Object.getPrototypeOf(navigator), "onLine", { get: () => conditions.online });
