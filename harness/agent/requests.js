// Follows `fetch`. Each request gets a tag in a header, by which the worker and the mock say that they hold it.

import { busy, stir, until, waitFor } from "./activity.js";
import { emit } from "./channel.js";
import { wallClock } from "./clock.js";
import { start } from "./conditions.js";
import { prototypeOf, wrap } from "./natives.js";
import { isApi, settings } from "./settings.js";
import { toBase64 } from "./values.js";

export const TAG_HEADER = "x-wls-agent-request";
const inWorker = !("document" in globalThis);
/** What a request with no tag waits for: `file` is held by the worker or the mock, `network-file` by the mock. */
export const UNTAGGED = inWorker ? "network-file" : "file";

const realmTag = crypto.getRandomValues(new Uint32Array(2)).join("");
let lastTag = 0;
const readBytes = Response.prototype.arrayBuffer;
const readRequestBytes = Request.prototype.arrayBuffer;

export function newTag() {
  lastTag += 1;
  return `${realmTag}-${lastTag}`;
}

/**
 * Whether requests to this URL belong in the history. One to another host is noted, as it will be stopped.
 * @param {URL} url
 */
export function isRecorded(url) {
  if (url.origin === location.origin) return isApi(url);
  if (url.protocol.startsWith("http") && !settings.allowed.includes(url.origin))
    emit({ type: "blocked", host: url.host });
  return false;
}

/** @param {string} text */
export const textBody = (text) => toBase64(new TextEncoder().encode(text));

/**
 * Fills in an event's body once it has been read. A body that breaks off stays absent.
 * @param {import("./channel.js").AgentEvent} event
 * @param {() => void} end
 * @param {Promise<ArrayBuffer>} bytes
 */
export async function completeBody(event, end, bytes) {
  event.incomplete = true;
  event.body = await bytes.then(toBase64, () => undefined);
  event.incomplete = false;
  end();
  stir();
}

/** @param {string} address */
export function bodyWait(address) {
  const url = new URL(address);
  return `body:${url.pathname}${url.search}`;
}

/**
 * @param {{tag: string, parent?: string | null, method: string, url: URL, headers: Headers, harness?: boolean}} request
 */
export function emitAsked({ url, headers, ...rest }) {
  const path = url.pathname + url.search;
  return emit({ type: "asked", ...rest, url: path, headers: Object.fromEntries(headers), wall: wallClock() });
}

/** @type {WeakSet<object>} */
export const madeByHarness = new WeakSet();

/** @type {Set<Request>} */
const openReads = new Set();

/**
 * Chromium's cache makes a read wait for an open one of the same URL, for 20 s of real time.
 * @param {(request: Request) => Promise<Response>} send
 * @param {Request} request
 */
function sendUnhindered(send, request) {
  if (request.method !== "GET") return send(request);
  const isSecond = [...openReads].some(({ url }) => url === request.url);
  openReads.add(request);
  return until(
    () => openReads.delete(request),
    () => send(isSecond ? new Request(request, { cache: "no-store" }) : request),
  );
}

wrap(globalThis, "fetch", async (original, _self, [input, init]) => {
  const given = new Request(input, init);
  // The agent has changed the files that a digest vouches for.
  const request =
    given.integrity && !isApi(new URL(given.url)) ? new Request(given, { integrity: "" }) : given;
  if (!start.known) await start.arrived;
  const url = new URL(request.url);
  const parent = request.headers.get(TAG_HEADER);
  const tag = newTag();
  if (url.origin === location.origin) request.headers.set(TAG_HEADER, tag);
  const end = waitFor(request.headers.get(TAG_HEADER) === tag ? tag : UNTAGGED);
  if (!isRecorded(url)) return until(end, () => sendUnhindered(original, request));

  const { method, headers } = request;
  const asked = emitAsked({ tag, parent, method, url, headers, harness: madeByHarness.has(init) });
  if (typeof init?.body === "string") asked.body = textBody(init.body);
  else if (method !== "GET")
    completeBody(asked, busy("request body"), readRequestBytes.call(request.clone()));
  try {
    /** @type {Response} */
    const response = await sendUnhindered(original, request);
    const { status, redirected } = response;
    const contentType = response.headers.get("content-type");
    const answered = emit({ type: "answered", tag, status, redirected, contentType });
    completeBody(answered, waitFor(bodyWait(request.url)), readBytes.call(response.clone()));
    return response;
  } catch (error) {
    emit({ type: "failed", tag, error: String(error) });
    throw error;
  } finally {
    end();
  }
});

for (const name of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
  for (const owner of ["Request", "Response"]) {
    wrap(prototypeOf(owner), name, (original, self) => {
      const fromNetwork = owner === "Response" && self.url !== "";
      return until(fromNetwork ? waitFor(bodyWait(self.url)) : busy("body"), original);
    });
  }
}
