// Reads every database of the origin without creating, upgrading or blocking one.

import { dumpCaches, watchesCaches } from "./caches.js";
import { commands } from "./channel.js";
import { isWatched, nativeOpen } from "./indexeddb.js";
import { encodeWhole } from "./values.js";

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/**
 * @param {string} name
 * @param {(database: string, store: string) => boolean} isWanted
 */
async function dumpDatabase(name, isWanted) {
  const request = nativeOpen(name);
  // It was deleted since it was listed, and opening would create it.
  request.onupgradeneeded = () => request.transaction?.abort();
  const database = await resultOf(request);
  try {
    const stores = [...database.objectStoreNames].filter((store) => isWanted(name, store));
    if (stores.length === 0) return [];
    const transaction = database.transaction(stores);
    const read = async (/** @type {string} */ store) => {
      const records = transaction.objectStore(store);
      const [keys, values] = await Promise.all([resultOf(records.getAllKeys()), resultOf(records.getAll())]);
      return { database: name, store, records: keys.map((key, index) => [key, values[index]]) };
    };
    return await Promise.all(stores.map(read));
  } finally {
    database.close();
  }
}

/**
 * @param {(database: string, store: string) => boolean} isWanted
 * @param {boolean} withCaches
 */
async function dumpStores(isWanted, withCaches) {
  const names = (await indexedDB.databases()).flatMap(({ name }) => name ?? []);
  const stores = (await Promise.all(names.sort().map((name) => dumpDatabase(name, isWanted)))).flat();
  return encodeWhole(withCaches ? [...stores, await dumpCaches()] : stores);
}

commands.dumpAll = () => dumpStores(() => true, true);
commands.dump = () => dumpStores(() => true, watchesCaches);
commands.dumpWatched = () => dumpStores(isWatched, watchesCaches);
