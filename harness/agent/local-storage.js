// A browser puts localStorage on the disk after some seconds of real time, which a scenario's clock skips.
// So the harness carries what would have been there across a kill.

import { commands } from "./channel.js";
import { wallClock } from "./clock.js";
import { wrap } from "./natives.js";

const ON_DISK_AFTER = 5_000;

/** @type {Map<string, number>} */
const lastSet = new Map();

wrap(Storage.prototype, "setItem", (original, storage, args) => {
  const isChange = storage === localStorage && storage.getItem(args[0]) !== String(args[1]);
  original(...args);
  if (isChange) lastSet.set(String(args[0]), wallClock());
});

commands.settledItems = () =>
  Object.entries(localStorage).filter(([key]) => wallClock() - (lastSet.get(key) ?? 0) >= ON_DISK_AFTER);

/** @param {[string, string][]} items */
commands.restoreItems = (items) => {
  for (const [key, value] of items) localStorage.setItem(key, value);
};
