// Reads every database of the origin without creating, upgrading or blocking one.

import { dumpCaches, watchesCaches } from "./caches.js";
import { commands } from "./channel.js";
import { nativeOpen } from "./indexeddb.js";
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

/** @param {string} name */
async function dumpDatabase(name) {
  const request = nativeOpen(name);
  // It was deleted since it was listed, and opening would create it.
  request.onupgradeneeded = () => request.transaction?.abort();
  const database = await resultOf(request);
  try {
    const stores = [...database.objectStoreNames];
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

/** @param {boolean | null} everything Also the caches of a client whose profile does not name them. */
commands.dump = async (everything) => {
  const names = (await indexedDB.databases()).flatMap(({ name }) => name ?? []);
  const stores = (await Promise.all(names.sort().map(dumpDatabase))).flat();
  return encodeWhole(watchesCaches || everything ? [...stores, await dumpCaches()] : stores);
};
