// The live list of requests, and those among them that wait.

import { call } from "./api.js";
import { button, byId, field, make, short, showList } from "./dom.js";

/** @import { Entry, Excerpt, Parked } from "./api.js" */
/** @import { Act } from "./dom.js" */

const SHOWN = 200;

/** @param {Act} act */
export function setUpRequests(act) {
  field("all-requests").onchange = () => act(async () => {});
  byId("har").onclick = () =>
    act(async () => {
      const href = URL.createObjectURL(new Blob([JSON.stringify(await call("GET", "journal.har"))]));
      make("a", { href, download: "wls-mock.har" }).click();
      URL.revokeObjectURL(href);
    });

  /** @param {Parked[]} parked */
  return async (parked) => {
    byId("waiting").hidden = parked.length === 0;
    showList(
      "parked",
      parked.slice(0, SHOWN),
      ({ id }) => id,
      (request) => waiting(request, act),
    );
    /** @type {{ dropped: number, entries: Entry[] }} */
    const { dropped, entries } = await call(
      "GET",
      `journal?last=${SHOWN}&quiet=${!field("all-requests").checked}`,
    );
    byId("dropped").textContent = dropped ? `${dropped} older ones were dropped` : "";
    showList("requests", entries.reverse(), ({ id }) => id, row);
  };
}

/** @param {string} timestamp */
function timeOfDay(timestamp) {
  return new Date(timestamp).toLocaleTimeString("de-DE");
}

/**
 * @param {Parked} request
 * @param {Act} act
 */
function waiting({ id, method, url, wait, connected }, act) {
  const release = () => act(() => call("POST", "release", { which: { id } }));
  const state =
    wait === "held"
      ? button("Release", release)
      : wait === "hung"
        ? "hangs"
        : `until ${timeOfDay(wait.until)}`;
  return make(
    "li",
    {},
    make("span", {}, `${method} ${short(url)}${connected ? "" : " (the client has given up)"}`),
    state,
  );
}

/** @param {Entry} entry */
function outcome({ ended, answer }) {
  if (!ended) return make("span", { className: "waiting" }, "waiting…");
  if (!answer) return make("span", { className: "bad" }, "no answer");
  const isSuccess = answer.status < 300;
  const className = isSuccess && answer.genuine ? "good" : "bad";
  return make("span", { className }, `${answer.status}${isSuccess && !answer.genuine ? " (no data)" : ""}`);
}

/**
 * @param {string} title
 * @param {Excerpt | undefined} excerpt
 */
function body(title, excerpt) {
  return excerpt?.text
    ? [make("h3", {}, `${title}, ${excerpt.size} bytes`), make("pre", {}, excerpt.text)]
    : [];
}

/** @param {Entry} entry */
function row(entry) {
  const cells = [
    timeOfDay(entry.arrived),
    entry.user ?? "",
    `${entry.notes.length ? "⚠ " : ""}${entry.method} ${short(entry.url)}`,
    outcome(entry),
    entry.applied > 1 ? `${entry.applied}×` : entry.applied ? "yes" : entry.method === "GET" ? "" : "no",
    entry.rule ?? "",
  ];
  return make(
    "details",
    {},
    make("summary", { className: "request" }, ...cells.map((cell) => make("span", {}, cell))),
    make("pre", {}, [`${entry.method} ${entry.url}`, ...entry.notes].join("\n")),
    ...body("Request", entry.request),
    ...body("Answer", entry.answer?.body),
  );
}
