// The page object: working the client, and looking at what it shows and stores.

import { plan } from "./plan.js";

/**
 * @import { Page, Request } from "@playwright/test"
 * @import { EntryState, Recipe } from "./plan.js"
 * @typedef {EntryState & { data: string | null, timestamp: string }} Entry
 * @typedef {{ store: Record<string, Entry>, shows: Record<string, boolean> }} Sight
 * @typedef {{ status: number, text: string, sent: string | null }} Answer
 */

export class Notebook {
  #page;
  /** @type {Set<Request>} */
  #unanswered = new Set();

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    page.on("request", (request) => {
      if (request.isNavigationRequest()) this.#unanswered.clear();
      else if (request.resourceType() === "fetch") this.#unanswered.add(request);
    });
    page.on("response", (response) => this.#unanswered.delete(response.request()));
    page.on("requestfailed", (request) => this.#unanswered.delete(request));
  }

  /** @param {boolean} wanted */
  async untilReady(wanted = true) {
    // A locator would look only every 100 to 500 ms.
    await this.#page.waitForFunction(
      ({ ready, wanted }) => Boolean(document.querySelector(ready)?.checkVisibility()) === wanted,
      { ready: plan.signs.ready, wanted },
      { polling: 20 },
    );
  }

  /** @param {Recipe} recipe */
  async follow(recipe) {
    for (const step of recipe) {
      if ("goto" in step) await this.#page.evaluate(goToHash, step.goto);
      else if ("click" in step) await this.#page.locator(step.click).first().click();
      else await this.#page.locator(step.into).first().fill(step.text);
    }
  }

  /**
   * Through the client's pages where there is a recipe, and otherwise by `fetch`.
   * @param {string} method
   * @param {{ url: string, recipe: Recipe | null, body?: string }} step
   * @returns {Promise<Answer>}
   */
  async ask(method, { url, recipe, body }) {
    if (!recipe) return this.#page.evaluate(fetchInPage, { method, url, body });
    const [response] = await Promise.all([
      this.#page.waitForResponse((it) => it.url().endsWith(url) && it.request().method() === method),
      this.follow(recipe),
    ]);
    const text = method === "GET" && response.status() === 200 ? await response.text() : "";
    return { status: response.status(), text, sent: response.request().postData() };
  }

  /** @returns {Promise<Sight>} once the page has an answer to all that it asked */
  async look() {
    while (this.#unanswered.size > 0) await Promise.all([...this.#unanswered].map((it) => it.response()));
    return JSON.parse(await this.#page.evaluate(lookInPage, { ...plan.store, signs: plan.signs }));
  }
}

/** @param {string} hash */
async function goToHash(hash) {
  if (location.hash === hash) return;
  location.hash = hash;
  await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
}

/** @param {{ method: string, url: string, body?: string }} request */
async function fetchInPage({ method, url, body }) {
  const token = document.cookie.match(/XSRF-TOKEN=([^;]*)/)?.[1] ?? "";
  const headers = body ? { "X-XSRF-TOKEN": token, "Content-Type": "application/json" } : undefined;
  const response = await fetch(url, { method, headers, body });
  return { status: response.status, text: await response.text(), sent: body ?? null };
}

/**
 * One text, as that crosses to Node faster than an object.
 * @param {typeof plan.store & { signs: Record<string, string> }} where
 */
async function lookInPage({ database, name, ignoreKeys, signs }) {
  /** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
  const result = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  const connection = await result(indexedDB.open(database));
  const records = connection.transaction(name).objectStore(name);
  const [keys, entries] = await Promise.all([result(records.getAllKeys()), result(records.getAll())]);
  connection.close();
  const store = keys.flatMap((key, index) => {
    const entry = entries[index];
    if (entry.data instanceof ArrayBuffer) entry.data = new TextDecoder().decode(entry.data);
    return ignoreKeys.includes(String(key)) ? [] : [[key, entry]];
  });
  const shows = Object.entries(signs).map(([sign, selector]) => [
    sign,
    Boolean(document.querySelector(selector)?.checkVisibility()),
  ]);
  return JSON.stringify({ store: Object.fromEntries(store), shows: Object.fromEntries(shows) });
}
