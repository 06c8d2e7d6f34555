// Runs with the rights of Firefox's own window, where the browser's services can be called.

/** @type {any} Firefox publishes no types for these. */
const { Cc, Ci, Services, gBrowser } = globalThis;

const workerManager = () =>
  Cc["@mozilla.org/serviceworkers/manager;1"].getService(Ci.nsIServiceWorkerManager);

/** @returns {any[]} */
const registrations = () => [
  ...workerManager().getAllRegistrations().enumerate(Ci.nsIServiceWorkerRegistrationInfo),
];

/** @returns {Promise<boolean>} Whether this version of Firefox can do it. */
export async function stopWorkers() {
  const workers = registrations()
    .flatMap((registration) => [
      registration.installingWorker,
      registration.waitingWorker,
      registration.activeWorker,
    ])
    .filter(Boolean);
  if (!workers.every((worker) => "terminateWorker" in worker)) return false;
  await Promise.all(workers.map((worker) => worker.terminateWorker()));
  return true;
}

/** @param {string} origin */
export function forget(origin) {
  for (const { principal, scope } of registrations().filter(({ scope }) => scope.startsWith(`${origin}/`))) {
    workerManager().unregister(principal, { unregisterSucceeded() {}, unregisterFailed() {} }, scope);
  }
  Services.qms.clearStoragesForPrincipal(
    Services.scriptSecurityManager.createContentPrincipalFromOrigin(origin),
  );
}

export function dropSessionCookies() {
  for (const { host, name, path, originAttributes } of Services.cookies.sessionCookies) {
    Services.cookies.remove(host, name, path, originAttributes);
  }
}

export function quit() {
  Services.startup.quit(Ci.nsIAppStartup.eForceQuit);
}

/** @param {string} origin */
export function impersonate(origin) {
  const principal = Services.scriptSecurityManager.createContentPrincipalFromOrigin(origin);
  return gBrowser.selectedBrowser.createAboutBlankDocumentViewer(principal, principal);
}
