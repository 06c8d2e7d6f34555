// What the user has saved and what the backend has received, and the assertions that follow from the two.

import { expect } from "@playwright/test";

/**
 * @import { Arrival } from "./backend.js"
 * @import { Answer, Entry, Sight } from "./notebook.js"
 * @import { Expect, Read } from "./plan.js"
 * @typedef {Sight & { arrivals: Arrival[] }} Seen `arrivals` are those of the current step.
 */

const NEVER_STORED = /\/user$|logouturl|getMessage|lastSeen|letzteAbmeldung|sendErgebnismeldung/;

/** @param {Arrival} arrival */
const isAccepted = ({ answer }) => answer?.genuine && answer.status < 300;

export class Ledger {
  /** @type {Map<string, { body: string | null, after: number }>} oldest first */
  saves = new Map();
  /** @type {Arrival[]} those of the earlier steps */
  arrivals = [];
  /** @type {Record<string, Entry>} as the last step left it */
  store = {};

  get lastId() {
    return this.arrivals.at(-1)?.id ?? 0;
  }

  /**
   * @param {string} url
   * @param {string | null} body
   */
  noteSave(url, body) {
    this.saves.delete(url);
    this.saves.set(url, { body, after: this.lastId });
  }

  /** @param {Seen} seen */
  noteEndOfStep({ store, arrivals }) {
    this.store = store;
    this.arrivals.push(...arrivals);
  }

  unsent(store = this.store) {
    return [...this.saves.keys()].filter((url) => store[url]?.dirty);
  }

  /**
   * An entry is dirty and holds its value until the backend has accepted it, and is then not sent again.
   * @param {Seen} seen
   */
  expectSoundStore({ store, shows, arrivals }) {
    const posts = [...this.arrivals, ...arrivals].filter(({ method }) => method === "POST");
    const faults = Object.keys(store)
      .filter((url) => NEVER_STORED.test(url) || !store[url].timestamp || !store[url].status)
      .map((url) => `${url} is stored wrongly`);
    for (const [url, { body, after }] of this.saves) {
      const own = posts.filter((post) => post.url === url && post.id > after);
      const accepted = own.findIndex(isAccepted);
      if (own.some(({ request }) => request.text !== body)) faults.push(`${url} was sent with another value`);
      if (store[url]?.dirty !== accepted < 0) faults.push(`${url} has the wrong dirty flag`);
      if (accepted < 0 && store[url]?.data !== body) faults.push(`${url} has lost its value`);
      if (accepted >= 0 && accepted < own.length - 1) faults.push(`${url} was sent again`);
    }
    if (shows["background-sync"] || shows["sync-progress"]) faults.push("a sync has not ended");
    expect(faults).toEqual([]);
  }

  /**
   * All that was unsent has been tried, oldest first, unless the session has expired.
   * @param {Seen} seen
   */
  expectSync({ arrivals }) {
    if (arrivals.some(({ resource, answer }) => resource === "user" && answer?.status !== 200)) return;
    const tried = arrivals.filter(({ method, url }) => method === "POST" && this.saves.has(url));
    expect([...new Set(tried.map(({ url }) => url))]).toEqual(this.unsent());
  }

  /**
   * @param {Read} read
   * @param {Answer} answer
   * @param {Seen} seen
   */
  expectRead({ url, strategy }, answer, { store, arrivals }) {
    const before = this.store[url];
    const asked = arrivals.findLast((arrival) => arrival.method === "GET" && arrival.url === url);
    const isFromStore = before && (before.dirty || strategy === "offline-first");
    const fresh = !isFromStore && asked && isAccepted(asked) ? asked.answer?.body.text : undefined;
    const wanted = fresh ?? (before && (before.data ?? ""));
    expect({
      asked: Boolean(asked),
      told: answer.status < 300 ? answer.text : undefined,
      stored: store[url] && (store[url].data ?? ""),
    }).toEqual({ asked: !isFromStore, told: wanted, stored: wanted });
  }

  /**
   * The Ergebnismeldung goes out if and only if nothing is unsent, and the page says how it ended.
   * @param {string} url
   * @param {Seen} seen
   */
  expectGate(url, { store, shows, arrivals }) {
    const report = arrivals.find((arrival) => arrival.url === url);
    const isSent = Boolean(report && isAccepted(report));
    expect({ arrived: Boolean(report), sent: shows.sent, error: shows.error }).toEqual({
      arrived: this.unsent(store).length === 0,
      sent: isSent,
      error: !isSent,
    });
  }

  /** @param {string[]} urls */
  lackingAtBackend(urls = [...this.saves.keys()]) {
    /** @param {string} url */
    const held = (url) => this.arrivals.findLast((it) => it.url === url && it.applied > 0)?.request.text;
    return urls.filter((url) => held(url) !== this.saves.get(url)?.body);
  }

  /**
   * @param {Expect} wanted
   * @param {Answer | undefined} answer
   * @param {Seen} seen
   */
  expectStep(wanted, answer, { store, shows }) {
    const reports = this.arrivals.filter((it) => it.resource === "ergebnismeldung" && it.applied > 0);
    if (wanted.answer !== null) expect(answer && answer.status < 300).toBe(wanted.answer);
    if (wanted.sent) expect(new Set(reports.map(({ url }) => url))).toEqual(new Set(wanted.sent));
    expect(this.lackingAtBackend(wanted.atBackend === "all" ? undefined : wanted.atBackend)).toEqual([]);
    expect(wanted.stored.filter((url) => !store[url])).toEqual([]);
    expect(shows).toMatchObject(wanted.signs);
  }
}
