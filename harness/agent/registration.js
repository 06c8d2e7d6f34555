// Follows the service worker's life cycle from a page.

import { derivedWaits, stir, until, waitFor } from "./activity.js";
import { SYNC_MESSAGE } from "./background-sync.js";
import { commands, stateParts } from "./channel.js";
import { countArrivals, countNotices } from "./messages.js";
import { nativeFetch, wrap } from "./natives.js";
import { AGENT_PATH } from "./settings.js";
import "./promises.js";

const container = navigator.serviceWorker;
/** @type {Set<ServiceWorkerRegistration>} */
const registrations = new Set();

/** @param {ServiceWorkerRegistration | undefined} registration */
function watchRegistration(registration) {
  if (!registration) return;
  registrations.add(registration);
  const watchWorkers = () => {
    for (const worker of [registration.installing, registration.waiting, registration.active]) {
      worker?.addEventListener("statechange", stir);
    }
    stir();
  };
  registration.addEventListener("updatefound", watchWorkers);
  watchWorkers();
}

/** @param {ServiceWorkerRegistration} registration */
const isChanging = ({ installing, waiting, active }) =>
  installing !== null || (active ? active.state !== "activated" : waiting !== null);

derivedWaits.push(() => [...registrations].some(isChanging) && "lifecycle");

wrap(ServiceWorkerContainer.prototype, "register", (original, _self, [url, options]) =>
  until(waitFor("network-file"), async () => {
    // The request for the script does not say whether it is a module, and the agent enters each differently.
    if (options?.type === "module") {
      const path = new URL(url, document.baseURI).pathname;
      await nativeFetch(`${AGENT_PATH}module-worker?${new URLSearchParams({ path })}`);
    }
    const registration = await original(url, options);
    watchRegistration(registration);
    return registration;
  }),
);

/** @type {string | undefined} */
let updateError;
commands.update = () => {
  updateError = undefined;
  for (const registration of registrations) {
    registration.update().catch((error) => {
      updateError = String(error);
    });
  }
};
commands.updateError = () => updateError;

/** @param {object} attempt */
commands.wakeForSync = (attempt) =>
  [...registrations].find(({ active }) => active)?.active?.postMessage({ [SYNC_MESSAGE]: attempt });

stateParts.push(() => ({ hasWorker: [...registrations].some(({ active }) => active !== null) }));

countArrivals(container);
container.addEventListener("controllerchange", () => countNotices(-1));
container.getRegistration().then(watchRegistration);
