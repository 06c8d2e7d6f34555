// A wls-mock of its own for each Playwright worker, steered through the control API.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { plan } from "./plan.js";

/**
 * @typedef {object} Arrival An entry of the mock's journal.
 * @property {number} id
 * @property {string} method
 * @property {string} url
 * @property {string | null} resource
 * @property {{ text: string }} request
 * @property {number} applied
 * @property {{ status: number, genuine: boolean, body: { text: string } } | null} answer
 */

export class Backend {
  origin = "";
  #process = spawn(plan.mock, ["--port", "0", "--client", plan.client], {
    stdio: ["ignore", "pipe", "inherit"],
  });

  async listening() {
    const [line] = await once(createInterface(this.#process.stdout), "line");
    this.origin = line.replace("listening on ", "");
  }

  stop() {
    this.#process.kill();
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {unknown} [body]
   */
  async control(method, path, body) {
    const sent = request(`${this.origin}/__mock${path}`, { method });
    const [response] = await once(sent.end(body == null ? undefined : JSON.stringify(body)), "response");
    const answer = await text(response);
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${answer}`);
    return answer ? JSON.parse(answer) : undefined;
  }

  /**
   * @param {number} id
   * @returns {Promise<Arrival[]>}
   */
  async arrivalsAfter(id) {
    return (await this.control("GET", `/journal?quiet=true&after=${id}`)).entries;
  }

  /** @param {string} user */
  async cookiesFor(user) {
    /** @type {{ cookies: string[] }} */
    const { cookies } = await this.control("POST", "/sessions", { user });
    return cookies.map((cookie) => {
      const [name, value] = cookie.split(/[=;]/);
      return { name, value, url: this.origin };
    });
  }
}
