// Follows the other interfaces that a client waits on: caches, cryptography, blobs and locks.

import { busy, hold, stages, until, waitFor } from "./activity.js";
import { quotaError } from "./indexeddb.js";
import { prototypeOf, wrap } from "./natives.js";
import { bodyWait } from "./requests.js";
import { conditions } from "./settings.js";

/** Methods whose promise the browser settles by itself. */
const SELF_ENDING = {
  Blob: "arrayBuffer bytes text",
  Cache: "delete keys match matchAll",
  CacheStorage: "delete has keys match open",
  Clients: "get matchAll",
  CookieStore: "delete get getAll set",
  IDBFactory: "databases",
  LockManager: "query",
  NavigationPreloadManager: "disable enable getState",
  ServiceWorkerContainer: "getRegistration getRegistrations",
  ServiceWorkerRegistration: "unregister",
  StorageManager: "estimate persisted",
  SubtleCrypto:
    "decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign unwrapKey verify wrapKey",
};

for (const [owner, methods] of Object.entries(SELF_ENDING)) {
  for (const name of methods.split(" ")) {
    wrap(prototypeOf(owner), name, (original, _self, args) =>
      until(busy(`${owner}.${name}`), () => original(...args)),
    );
  }
}

wrap(prototypeOf("Cache"), "put", (original, _self, [request, response]) =>
  until(response?.url ? waitFor(bodyWait(response.url)) : busy("Cache.put"), () =>
    original(request, response),
  ),
);

for (const [owner, name] of [
  ["Cache", "add"],
  ["Cache", "addAll"],
  ["ServiceWorkerRegistration", "update"],
]) {
  wrap(prototypeOf(owner), name, (original, _self, args) =>
    until(waitFor("network-file"), () => original(...args)),
  );
}

for (const name of ["add", "addAll", "put"]) {
  wrap(prototypeOf("Cache"), name, (original, _self, args) =>
    conditions.storageFull ? Promise.reject(quotaError()) : original(...args),
  );
}

for (const name of ["readAsArrayBuffer", "readAsBinaryString", "readAsDataURL", "readAsText"]) {
  wrap(FileReader.prototype, name, (original, reader, args) => {
    original(...args);
    reader.addEventListener("loadend", busy("FileReader"), { once: true });
  });
}

wrap(prototypeOf("LockManager"), "request", (original, _self, args) => {
  const name = `lock:${args[0]}`;
  const options = args.length > 2 ? args[1] : {};
  const whileLocked = args.at(-1);
  // A shared request is stuck only behind an exclusive holder or request; any other behind every holder.
  const shared = options.mode === "shared";
  const moveOn = stages();
  moveOn(options.ifAvailable || options.steal ? busy("lock") : waitFor(shared ? `exclusive-${name}` : name));
  const endExclusive = shared ? () => {} : hold(`exclusive-${name}`);
  /** @param {Lock | null} lock */
  const granted = (lock) => {
    moveOn(...(lock ? [hold(name)] : []));
    const released = () => {
      endExclusive();
      moveOn(busy("lock"));
    };
    return until(released, async () => whileLocked(lock));
  };
  const settled = () => {
    endExclusive();
    moveOn();
  };
  return until(settled, () => original(args[0], options, granted));
});
