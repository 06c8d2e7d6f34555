// Follows the API's answers in the Cache API, for a client that keeps them there. All caches count as one store.

import { busy, until } from "./activity.js";
import { emit } from "./channel.js";
import { prototypeOf, wrap } from "./natives.js";
import { isApi, settings } from "./settings.js";
import { toBase64 } from "./values.js";

/** As `harness/src/profile/store.rs` names it. */
const CACHE_API = { database: "Cache API", store: "responses" };
export const watchesCaches = settings.stores.some(([database]) => database === CACHE_API.database);

/** @type {WeakMap<Cache, string>} */
const cacheNames = new WeakMap();
const ANY_VARIANT = { ignoreVary: true };

/** @param {RequestInfo | URL} request */
const addressOf = (request) => new Request(request instanceof Request ? request.url : request).url;

/** @param {Cache} cache */
const apiAddresses = async (cache) =>
  (await cache.keys()).map(({ url }) => url).filter((url) => isApi(new URL(url)));

/**
 * @param {Cache} cache
 * @param {string} address
 */
async function cachedRecord(cache, address) {
  const response = await cache.match(address, ANY_VARIANT);
  if (!response) return undefined;
  const data = { $bytes: toBase64(await response.arrayBuffer()) };
  return { data, contentType: response.headers.get("content-type"), status: response.status };
}

/**
 * @param {string | undefined} name
 * @param {[string, object | undefined][]} records
 */
function emitCached(name, records) {
  const writes = records.map(([address, value]) => ({
    ...CACHE_API,
    op: value ? "put" : "delete",
    key: `${name} ${address}`,
    value,
  }));
  if (writes.length > 0) emit({ type: "committed", writes });
}

/**
 * @param {Cache} cache
 * @param {string[]} addresses
 * @returns {Promise<[string, object | undefined][]>}
 */
const cachedRecords = (cache, addresses) =>
  Promise.all(addresses.map(async (address) => [address, await cachedRecord(cache, address)]));

export async function dumpCaches() {
  const records = [];
  for (const name of await caches.keys()) {
    const cache = await caches.open(name);
    const held = await cachedRecords(cache, await apiAddresses(cache));
    records.push(...held.map(([address, record]) => /** @type {const} */ ([`${name} ${address}`, record])));
  }
  return { ...CACHE_API, records: records.sort(([one], [other]) => (one < other ? -1 : 1)) };
}

function followCaches() {
  wrap(prototypeOf("CacheStorage"), "open", async (original, _self, [name]) => {
    const cache = await original(name);
    cacheNames.set(cache, String(name));
    return cache;
  });

  wrap(prototypeOf("CacheStorage"), "delete", async (original, _self, [name]) => {
    const held = (await caches.has(name)) ? await apiAddresses(await caches.open(name)) : [];
    const wasThere = await original(name);
    emitCached(
      name,
      held.map((address) => [address, undefined]),
    );
    return wasThere;
  });

  for (const method of ["add", "addAll", "put", "delete"]) {
    wrap(prototypeOf("Cache"), method, async (original, cache, args) => {
      const named = (method === "addAll" ? [...args[0]] : [args[0]]).map(addressOf);
      const addresses = args[1]?.ignoreSearch ? await apiAddresses(cache) : named;
      const result = await original(...args);
      const changed = addresses.filter((address) => isApi(new URL(address)));
      emitCached(cacheNames.get(cache), await until(busy("cache"), () => cachedRecords(cache, changed)));
      return result;
    });
  }
}

if (watchesCaches) followCaches();
