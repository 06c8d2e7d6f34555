// The agent's entry in a service worker. Its listeners come first, as the client's script runs after it.

import { busy, derivedWaits, hold, stir, until, waitFor } from "./activity.js";
import { fireSync, SYNC_MESSAGE } from "./background-sync.js";
import { connect, stateParts } from "./channel.js";
import { start } from "./conditions.js";
import { countNotices, received } from "./messages.js";
import { nativeFetch, override, wrap } from "./natives.js";
import { TAG_HEADER } from "./requests.js";
import { AGENT_PATH } from "./settings.js";
import "./caches.js";
import "./console.js";
import "./promises.js";

const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { waitUntil: extend } = ExtendableEvent.prototype;
const { respondWith: respond } = FetchEvent.prototype;
/** What a worker holds while it handles any event but those of its own life cycle. */
const IN_SERVICE = ["worker-event", "event-in-service"];
const lifecycle = { installed: false, skipsWaiting: false, activated: false };
/** The promises that the `install` event waits for, or that have made it fail. */
let unkeptPromises = 0;

stateParts.push(() => ({ hasInstalled: start.known && lifecycle.installed && unkeptPromises === 0 }));

/**
 * @param {unknown} promise
 * @param {string[]} names
 */
function holdUntil(promise, names) {
  const ends = names.map(hold);
  const end = () => {
    for (const release of ends) release();
  };
  Promise.resolve(promise).then(end, end);
}

/**
 * @param {ExtendableEvent} event
 * @param {unknown} promise
 */
function holdWhileExtended(event, promise) {
  if (event.type === "install") {
    unkeptPromises += 1;
    const kept = () => {
      unkeptPromises -= 1;
    };
    Promise.resolve(promise).then(kept, () => {});
  }
  holdUntil(
    promise,
    ["install", "activate"].includes(event.type) ? ["lifecycle", "worker-event"] : IN_SERVICE,
  );
}

/**
 * @param {FetchEvent} event
 * @param {unknown} response
 */
function holdUntilAnswered(event, response) {
  const { headers, mode } = event.request;
  holdUntil(response, [
    headers.get(TAG_HEADER) ?? (mode === "navigate" ? "navigation" : "file"),
    ...IN_SERVICE,
  ]);
}

wrap(ExtendableEvent.prototype, "waitUntil", (original, event, [promise]) => {
  original(promise);
  holdWhileExtended(event, promise);
});

wrap(FetchEvent.prototype, "respondWith", (original, event, [response]) => {
  original(response);
  holdUntilAnswered(event, response);
});

wrap(scope, "skipWaiting", (original) => {
  lifecycle.skipsWaiting = true;
  // The browser answers by itself, unless the previous worker is still at work. An install that awaits
  // this answer must not pass for being at rest.
  return until(waitFor("event-in-service"), original);
});

/** @type {Set<string>} */
const controlledPages = new Set();

/**
 * A page learns of its new controller by a way of its own, which can be slower than every other.
 * @param {boolean} areTold False for pages that may have had this controller before it was restarted.
 */
async function notePages(areTold) {
  const pages = (await scope.clients.matchAll()).filter(({ id }) => !controlledPages.has(id));
  for (const { id } of pages) controlledPages.add(id);
  if (areTold) countNotices(pages.length);
}

wrap(Clients.prototype, "claim", (original) =>
  until(busy("claim"), async () => {
    await notePages(false);
    await original();
    await notePages(true);
  }),
);

scope.addEventListener("activate", (event) => event.isTrusted && notePages(true));

// Activation comes by itself, unless the previous worker is still handling an event.
derivedWaits.push(
  () => lifecycle.installed && lifecycle.skipsWaiting && !lifecycle.activated && "worker-event",
);

/**
 * Keeps an event from the client until the time is known, then gives it a copy that acts on the original.
 * @param {ExtendableEvent} event
 * @param {ExtendableEvent} copy
 */
function postpone(event, copy) {
  event.stopImmediatePropagation();
  override(copy, "waitUntil", (/** @type {Promise<unknown>} */ promise) => event.waitUntil(promise));
  const dispatched = start.arrived.then(() => scope.dispatchEvent(copy));
  extend.call(event, dispatched);
  return dispatched;
}

/** @param {FetchEvent} event */
function postponeFetch(event) {
  const { request, clientId, resultingClientId } = event;
  const copy = new FetchEvent("fetch", { request, clientId, resultingClientId, cancelable: true });
  override(copy, "preloadResponse", event.preloadResponse);
  override(copy, "handled", event.handled);
  /** @type {Response | Promise<Response> | undefined} */
  let response;
  override(copy, "respondWith", (/** @type {Response | Promise<Response>} */ given) => {
    response = given;
    copy.stopImmediatePropagation();
    holdUntilAnswered(event, given);
  });
  const answer = postpone(event, copy).then(() => response ?? nativeFetch(request));
  respond.call(event, answer);
}

scope.addEventListener("fetch", (event) => {
  stir();
  if (new URL(event.request.url).pathname.startsWith(AGENT_PATH)) event.stopImmediatePropagation();
  else if (!start.known) postponeFetch(event);
});

scope.addEventListener("message", (event) => {
  if (event.isTrusted) received(event);
  const attempt = event.data?.[SYNC_MESSAGE];
  if (attempt) {
    event.stopImmediatePropagation();
    event.waitUntil(start.arrived.then(() => fireSync(attempt)));
    return;
  }
  if (start.known) return;
  const { data, origin, source, ports } = event;
  postpone(event, new ExtendableMessageEvent("message", { data, origin, source, ports: [...ports] }));
});

for (const [type, reached] of /** @type {const} */ ([
  ["install", "installed"],
  ["activate", "activated"],
])) {
  scope.addEventListener(type, (event) => {
    lifecycle[reached] = true;
    stir();
    if (!start.known) postpone(event, new ExtendableEvent(type));
  });
}

connect({ kind: "worker" });
