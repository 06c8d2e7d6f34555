// Follows IndexedDB: open work, what each transaction committed, and a full disk.

import { busy, hold, stages, stir, waitFor } from "./activity.js";
import { emit } from "./channel.js";
import { override, wrap } from "./natives.js";
import { conditions, settings } from "./settings.js";
import { encode } from "./values.js";

/**
 * @typedef {object} Write
 * @property {"put" | "delete" | "clear" | "unknown"} op `unknown` makes the harness read the store.
 * @property {string} database
 * @property {string} store
 * @property {unknown} [key]
 * @property {unknown} [value]
 *
 * @typedef {{writes: [Write, IDBRequest | undefined][], blobs: Promise<unknown>[], doomed: boolean}} Pending
 */

/** @type {WeakMap<IDBTransaction, Pending>} */
const pendingWrites = new WeakMap();
/** @type {WeakMap<IDBDatabase, () => void>} */
const connections = new WeakMap();

export const nativeOpen = indexedDB.open.bind(indexedDB);
export const quotaError = () => new DOMException("The quota has been exceeded.", "QuotaExceededError");

/** @type {(database: string, store: string) => boolean} */
export const isWatched = (database, store) =>
  settings.stores.some(([watched, name]) => watched === database && name === store);

/** @param {IDBTransaction} transaction */
function follow(transaction) {
  /** @type {Pending} */
  const pending = { writes: [], blobs: [], doomed: false };
  pendingWrites.set(transaction, pending);
  const done = busy("IndexedDB transaction");
  transaction.addEventListener("abort", done);
  transaction.addEventListener("complete", () => {
    const writes = pending.writes
      .filter(([, request]) => !request?.error)
      .map(([write, request]) =>
        write.op === "put" ? { ...write, key: encode(request?.result, []) } : write,
      );
    if (writes.length > 0) {
      const event = emit({ type: "committed", writes, incomplete: pending.blobs.length > 0 });
      Promise.allSettled(pending.blobs).then(() => {
        if (event.incomplete) stir();
        event.incomplete = false;
      });
    }
    done();
  });
}

/**
 * @param {IDBObjectStore} store
 * @param {IDBRequest | undefined} request
 * @param {Write["op"]} op
 * @param {unknown} [operand] The value of a put, or the key of a delete.
 */
function noteWrite(store, request, op, operand) {
  const { transaction } = store;
  const pending = pendingWrites.get(transaction);
  if (!pending) return;
  if (op === "put" && conditions.storageFull && !pending.doomed) {
    // As with a real full disk, the request succeeds and then the transaction aborts.
    pending.doomed = true;
    store.count().onsuccess = () => {
      override(transaction, "error", quotaError());
      transaction.abort();
    };
  }
  const database = transaction.db.name;
  if (!isWatched(database, store.name)) return;
  const encoded = encode(operand, pending.blobs);
  pending.writes.push([
    { op, database, store: store.name, [op === "put" ? "value" : "key"]: encoded },
    request,
  ]);
}

wrap(IDBDatabase.prototype, "transaction", (original, _database, args) => {
  const transaction = original(...args);
  follow(transaction);
  return transaction;
});

wrap(IDBTransaction.prototype, "commit", (original, transaction) => {
  if (!pendingWrites.get(transaction)?.doomed) original();
});

for (const [name, op] of /** @type {const} */ ([
  ["add", "put"],
  ["put", "put"],
  ["delete", "delete"],
  ["clear", "clear"],
])) {
  wrap(IDBObjectStore.prototype, name, (original, store, args) => {
    const request = original(...args);
    noteWrite(store, request, args[0] instanceof IDBKeyRange ? "unknown" : op, args[0]);
    return request;
  });
}

for (const name of ["update", "delete"]) {
  wrap(IDBCursor.prototype, name, (original, cursor, args) => {
    const request = original(...args);
    const store = cursor.source.objectStore ?? cursor.source;
    if (name === "update") noteWrite(store, request, "put", args[0]);
    else noteWrite(store, request, "delete", cursor.primaryKey);
    return request;
  });
}

wrap(IDBDatabase.prototype, "close", (original, database) => {
  original();
  connections.get(database)?.();
});

/**
 * @param {string} database
 * @param {Write["op"]} op
 */
function emitForEveryStore(database, op) {
  const stores = settings.stores.filter(([watched]) => watched === database);
  emit({ type: "committed", writes: stores.map(([, store]) => ({ op, database, store })) });
}

for (const name of ["open", "deleteDatabase"]) {
  wrap(IDBFactory.prototype, name, (original, _factory, args) => {
    /** @type {IDBOpenDBRequest} */
    const request = original(...args);
    const database = String(args[0]);
    // A request queues behind a blocked one, which in turn waits for every open connection.
    const moveOn = stages();
    moveOn(waitFor(`blocked:${database}`));
    request.addEventListener("blocked", () =>
      moveOn(waitFor(`connection:${database}`), hold(`blocked:${database}`)),
    );
    request.addEventListener("upgradeneeded", (event) => {
      moveOn(busy("IndexedDB upgrade"));
      if (request.transaction) follow(request.transaction);
      if (event.oldVersion > 0) emitForEveryStore(database, "unknown");
    });
    request.addEventListener("error", () => moveOn());
    request.addEventListener("success", () => {
      if (name === "open") connections.set(request.result, hold(`connection:${database}`));
      else emitForEveryStore(database, "clear");
      moveOn();
    });
    return request;
  });
}
