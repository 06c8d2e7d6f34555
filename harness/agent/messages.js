// Counts messages between realms, so that the harness knows when one is still on its way.

import { stir } from "./activity.js";
import { stateParts } from "./channel.js";
import { prototypeOf, watchInstances, wrap } from "./natives.js";

/** Sent less received. A port's other end may be gone, so the harness waits less long for those. */
const balance = { ports: 0, others: 0 };
/** Only the harness knows their listeners in other realms. @type {string[]} */
const broadcasts = [];
/** @type {Set<BroadcastChannel>} */
const openChannels = new Set();

/** @param {number} count Notices that the browser itself sends, or less than 0 for those that have come. */
export function countNotices(count) {
  balance.others += count;
  stir();
}

/** @param {Event} event */
export function received(event) {
  balance[event.target instanceof MessagePort ? "ports" : "others"] -= 1;
  for (const port of /** @type {MessageEvent} */ (event).ports) countArrivals(port);
  stir();
}

/** @param {EventTarget} target Listening does not start a port. */
export function countArrivals(target) {
  target.addEventListener("message", received);
  target.addEventListener("messageerror", received);
}

for (const owner of ["Client", "MessagePort", "ServiceWorker"]) {
  wrap(prototypeOf(owner), "postMessage", (original, _self, args) => {
    original(...args);
    balance[owner === "MessagePort" ? "ports" : "others"] += 1;
    stir();
  });
}

watchInstances("MessageChannel", ({ port1, port2 }) => {
  countArrivals(port1);
  countArrivals(port2);
});

watchInstances("BroadcastChannel", (channel) => {
  openChannels.add(channel);
  countArrivals(channel);
  stir();
});

wrap(BroadcastChannel.prototype, "close", (original, channel) => {
  original();
  openChannels.delete(channel);
  stir();
});

wrap(BroadcastChannel.prototype, "postMessage", (original, channel, args) => {
  original(...args);
  balance.others += [...openChannels].filter(
    (other) => other !== channel && other.name === channel.name,
  ).length;
  broadcasts.push(channel.name);
  stir();
});

stateParts.push(() => {
  const mail = {
    ...balance,
    broadcasts: broadcasts.splice(0),
    channels: [...openChannels].map(({ name }) => name),
  };
  Object.assign(balance, { ports: 0, others: 0 });
  return { mail };
});
