// Plays a scenario's steps, and after each waits until its assertions hold.

import { expect } from "@playwright/test";
import { Ledger } from "./ledger.js";
import { Notebook } from "./notebook.js";
import { plan } from "./plan.js";

/**
 * @import { Page } from "@playwright/test"
 * @import { Backend } from "./backend.js"
 * @import { Seen } from "./ledger.js"
 * @import { Answer } from "./notebook.js"
 * @import { Login, Network, Step } from "./plan.js"
 */

/** The default intervals begin at 100 ms. */
const EAGERLY = { intervals: [5, 10, 20, 50], timeout: 5_000 };
/** Before its stylesheet a page shows everything, `ready` too, and a look would create an empty database. */
const LOADED = "domcontentloaded";

export class Player {
  #page;
  #backend;
  #notebook;
  #ledger = new Ledger();
  /** @type {Login | undefined} */
  #login;
  /** @type {Answer | undefined} */
  #answer;
  #isLoggedIn = false;
  #isOnline = true;
  #hasNoticedOutage = false;

  /**
   * @param {Page} page
   * @param {Backend} backend
   */
  constructor(page, backend) {
    this.#page = page;
    this.#backend = backend;
    this.#notebook = new Notebook(page);
  }

  /** @param {Step} step */
  async play(step) {
    const ledger = this.#ledger;
    switch (step.do) {
      case "login":
        return this.#logIn(step);
      case "reload":
        await this.#page.reload({ waitUntil: LOADED });
        await this.#notebook.untilReady();
        return this.#until();
      case "logout":
        await this.#notebook.follow(plan.logout);
        await this.#notebook.untilReady(false);
        this.#isLoggedIn = false;
        return this.#until((seen) => ledger.expectSync(seen));
      case "save":
        this.#answer = await this.#notebook.ask("POST", step);
        ledger.noteSave(step.url, this.#answer.sent);
        expect(this.#answer.status).toBeLessThan(300);
        return this.#until(({ store, arrivals }) => {
          const tried = arrivals.some(({ url }) => url === step.url);
          expect({ tried, data: store[step.url].data }).toEqual({ tried: true, data: this.#answer?.sent });
        });
      case "read": {
        const answer = await this.#notebook.ask("GET", step);
        this.#answer = answer;
        return this.#until((seen) => ledger.expectRead(step, answer, seen));
      }
      case "send":
        await this.#notebook.ask("POST", step);
        return this.#until((seen) => {
          ledger.expectSync(seen);
          if (this.#isOnline) ledger.expectGate(step.url, seen);
        });
      case "network":
        return this.#switchNetwork(step);
      case "control":
        return this.#backend.control(step.method, step.path, step.body);
      case "wait":
        await this.#page.clock.runFor(step.lasts);
        return this.#until();
      case "expect":
        return this.#until((seen) => ledger.expectStep(step, this.#answer, seen));
      case "snapshot":
        expect(Object.keys(ledger.store)).toEqual(Object.keys(step.entries));
        return expect(ledger.store).toMatchObject(step.entries);
    }
  }

  /** The harness's closing phase: every chance to send, and then nothing may be missing. */
  async close() {
    const hasUnsent = () => this.#ledger.unsent().length > 0;
    /** @param {"online" | "offline"} to */
    const switchTo = (to) =>
      this.#switchNetwork({ do: "network", to, browserOnline: to === "online", lasts: plan.notices[to] });
    await this.#backend.control("DELETE", "/faults");
    await this.#openSession();
    await switchTo("online");
    if (hasUnsent() && !this.#isLoggedIn && this.#login) await this.#logIn(this.#login);
    if (hasUnsent()) {
      await switchTo("offline");
      await switchTo("online");
    }
    expect([...this.#ledger.unsent(), ...this.#ledger.lackingAtBackend()]).toEqual([]);
  }

  /** @param {(seen: Seen) => void} [holds] */
  async #until(holds) {
    await expect(async () => {
      const sight = await this.#notebook.look();
      const seen = { ...sight, arrivals: await this.#backend.arrivalsAfter(this.#ledger.lastId) };
      this.#ledger.expectSoundStore(seen);
      holds?.(seen);
      this.#ledger.noteEndOfStep(seen);
    }).toPass(EAGERLY);
  }

  async #openSession() {
    await this.#page.context().addCookies(await this.#backend.cookiesFor(this.#login?.user ?? ""));
  }

  /** @param {Login} login */
  async #logIn(login) {
    const foreign = login.user === this.#login?.user ? [] : [...this.#ledger.saves.keys()];
    for (const url of foreign) this.#ledger.saves.delete(url);
    this.#login = login;
    await this.#openSession();
    await this.#page.goto(this.#backend.origin, { waitUntil: LOADED });
    await this.#notebook.untilReady();
    this.#isLoggedIn = true;
    await this.#until(({ store }) => {
      const lacking = login.preload.filter((url) => !store[url]);
      expect({ lacking, kept: foreign.filter((url) => store[url]) }).toEqual({ lacking: [], kept: [] });
    });
  }

  /** @param {Network} step */
  async #switchNetwork({ to, browserOnline, lasts }) {
    this.#isOnline = to === "online";
    await this.#backend.control("PUT", "/network", to);
    await this.#page.context().setOffline(!browserOnline);
    if (lasts > 0) await this.#page.clock.runFor(lasts);
    const isSyncDue = this.#isOnline && this.#hasNoticedOutage;
    this.#hasNoticedOutage = !this.#isOnline && lasts > 0;
    await this.#until((seen) => isSyncDue && this.#ledger.expectSync(seen));
  }
}
