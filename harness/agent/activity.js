// What this realm is doing. The harness lets the clock move only when no realm is busy and whatever one
// waits for is held by another realm or by the mock; anything else is still on its way.

import { nextTask } from "./natives.js";

/** @type {Set<{name: string}>} */
const busyWith = new Set();
/** @type {Set<{name: string}>} */
const waitingFor = new Set();
/** @type {Set<{name: string}>} */
const holding = new Set();

/** Waits that follow from the browser's state instead of from a call. @type {(() => string | false)[]} */
export const derivedWaits = [];

export const activity = {
  /** Rises with every change, so that the harness can tell that nothing happened between two looks. */
  count: 0,
  onRest: () => {},
};

let lookPending = false;

export function stir() {
  activity.count += 1;
  if (lookPending || busyWith.size > 0) return;
  lookPending = true;
  nextTask(() => {
    lookPending = false;
    if (busyWith.size === 0) activity.onRest();
  });
}

/**
 * @param {Set<{name: string}>} set
 * @returns {(name: string) => () => void} Enters a name, and returns the function that removes it.
 */
const entering = (set) => (name) => {
  const item = { name };
  set.add(item);
  stir();
  return () => {
    if (set.delete(item)) stir();
  };
};

/** Work that the browser finishes by itself. */
export const busy = entering(busyWith);
/** Work that may be stuck until the clock moves or the scenario goes on. */
export const waitFor = entering(waitingFor);
/** The reason why another's wait is stuck. */
export const hold = entering(holding);

/**
 * Calls `end` when the promise settles, and leaves an unhandled rejection unhandled.
 * @template T
 * @param {() => void} end
 * @param {() => Promise<T>} start
 * @returns {Promise<T>}
 */
export async function until(end, start) {
  try {
    return await start();
  } finally {
    end();
  }
}

/** For work that goes through stages: each call ends the last stage's entries and keeps the given ones. */
export function stages() {
  /** @type {(() => void)[]} */
  let ends = [];
  /** @param {(() => void)[]} next */
  return (...next) => {
    for (const end of ends) end();
    ends = next;
  };
}

/** @param {Set<{name: string}>} set */
const names = (set) => [...new Set([...set].map((item) => item.name))];

export const describeActivity = () => ({
  activity: activity.count,
  busy: names(busyWith),
  waits: [...names(waitingFor), ...derivedWaits.map((wait) => wait()).filter(Boolean)],
  holds: names(holding),
});
