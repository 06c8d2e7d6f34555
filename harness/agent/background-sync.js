// Background Sync on the harness's clock. The harness keeps the registrations, as they outlive the worker.

import { busy, until } from "./activity.js";
import { nativeFetch, override, prototypeOf, wrap } from "./natives.js";
import { AGENT_PATH, settings } from "./settings.js";

/** Marks the message by which a page wakes the worker for a `sync` event. */
export const SYNC_MESSAGE = "wls-agent-sync";

/**
 * @param {{tag?: string, news?: "registered" | "fulfilled" | "rejected"}} query
 * @returns {Promise<string[]>} The tags that are registered afterwards.
 */
const tellOfSync = (query) =>
  until(busy("Background Sync"), async () => {
    // Without cookies it has connections of its own, so the client's hanging requests cannot hold it up.
    const answer = await nativeFetch(`${AGENT_PATH}sync?${new URLSearchParams(query)}`, {
      credentials: "omit",
    });
    return answer.json();
  });

if (!settings.realTime) {
  wrap(prototypeOf("SyncManager"), "register", async (_original, _self, [tag]) => {
    await tellOfSync({ tag: String(tag), news: "registered" });
  });
  wrap(prototypeOf("SyncManager"), "getTags", () => tellOfSync({}));
}

/**
 * Fires the event in the worker, and settles once all that extends it has.
 * @param {{tag: string, lastChance: boolean}} attempt
 */
export async function fireSync({ tag, lastChance }) {
  const event = new (Reflect.get(globalThis, "SyncEvent"))("sync", { tag, lastChance });
  /** @type {Promise<boolean>[]} */
  const extensions = [];
  override(event, "waitUntil", (/** @type {unknown} */ promise) => {
    extensions.push(Promise.allSettled([promise]).then(([{ status }]) => status === "fulfilled"));
  });
  dispatchEvent(event);
  let fulfilled = true;
  for (const extension of extensions) fulfilled = (await extension) && fulfilled;
  await tellOfSync({ tag, news: fulfilled ? "fulfilled" : "rejected" });
}
