// Follows XMLHttpRequest as `requests.js` follows `fetch`, and puts its timeout on the one clock.

import { busy, stages, waitFor } from "./activity.js";
import { emit } from "./channel.js";
import { wrap } from "./natives.js";
import {
  bodyWait,
  completeBody,
  emitAsked,
  isRecorded,
  newTag,
  TAG_HEADER,
  textBody,
  UNTAGGED,
} from "./requests.js";

/** @type {WeakMap<XMLHttpRequest, {method: string, url: URL, headers: Headers}>} */
const openedRequests = new WeakMap();
/** @type {WeakMap<XMLHttpRequest, number>} */
const timeouts = new WeakMap();
const setNativeHeader = XMLHttpRequest.prototype.setRequestHeader;

Object.defineProperty(XMLHttpRequest.prototype, "timeout", {
  get() {
    return timeouts.get(this) ?? 0;
  },
  set(delay) {
    timeouts.set(this, Number(delay) || 0);
  },
});

wrap(XMLHttpRequest.prototype, "open", (original, xhr, args) => {
  original(...args);
  const url = new URL(args[1], document.baseURI);
  openedRequests.set(xhr, { method: String(args[0]).toUpperCase(), url, headers: new Headers() });
});

wrap(XMLHttpRequest.prototype, "setRequestHeader", (original, xhr, [name, value]) => {
  original(name, value);
  openedRequests.get(xhr)?.headers.append(name, value);
});

/**
 * @param {XMLHttpRequest} xhr
 * @param {string} tag
 * @param {URL} url
 */
function emitXhrAnswer(xhr, tag, url) {
  const contentType = xhr.getResponseHeader("content-type");
  const redirected = new URL(xhr.responseURL || url).pathname !== url.pathname;
  const answered = emit({ type: "answered", tag, status: xhr.status, redirected, contentType });
  const body = xhr.response;
  if (typeof body === "string") Object.assign(answered, { body: textBody(body), asText: true });
  else if (xhr.responseType === "json") answered.body = textBody(body === null ? "" : JSON.stringify(body));
  else if (xhr.responseType === "document") answered.body = textBody(body?.documentElement.outerHTML ?? "");
  else completeBody(answered, busy("body"), new Response(body).arrayBuffer());
}

wrap(XMLHttpRequest.prototype, "send", (original, /** @type {XMLHttpRequest} */ xhr, [body]) => {
  const request = openedRequests.get(xhr);
  if (!request) return original(body);
  openedRequests.delete(xhr);
  const tag = newTag();
  const tagged = request.url.origin === location.origin;
  if (tagged) setNativeHeader.call(xhr, TAG_HEADER, tag);
  const recorded = isRecorded(request.url);
  if (recorded) {
    const asked = emitAsked({ tag, ...request });
    if (typeof body === "string") asked.body = textBody(body);
    else if (body) completeBody(asked, busy("request body"), new Response(body).arrayBuffer());
  }

  const moveOn = stages();
  moveOn(waitFor(tagged ? tag : UNTAGGED));
  const listening = new AbortController();
  // Capturing listeners run ahead of the client's.
  const first = { capture: true, signal: listening.signal };
  const timer = xhr.timeout > 0 ? setTimeout(timeOut, xhr.timeout) : undefined;

  function timeOut() {
    /** @param {Event} event */
    const replaceAbort = (event) => {
      event.stopImmediatePropagation();
      xhr.dispatchEvent(new ProgressEvent("timeout"));
    };
    xhr.addEventListener("abort", replaceAbort, { capture: true, once: true });
    xhr.abort();
  }

  function progress() {
    if (xhr.readyState === XMLHttpRequest.HEADERS_RECEIVED) {
      moveOn(waitFor(bodyWait(xhr.responseURL || location.href)));
    }
    if (xhr.readyState !== XMLHttpRequest.DONE || !request) return;
    if (recorded && xhr.status > 0) emitXhrAnswer(xhr, tag, request.url);
    else if (recorded) emit({ type: "failed", tag, error: "The XMLHttpRequest failed or was aborted" });
    clearTimeout(timer);
    listening.abort();
    moveOn();
  }

  xhr.addEventListener("readystatechange", progress, first);
  try {
    return original(body);
  } finally {
    // A synchronous request is over by now, and throws instead of firing events.
    if (!listening.signal.aborted) progress();
  }
});
