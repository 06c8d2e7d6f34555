// Starts the dashboard and keeps it up to date.

import { call } from "./api.js";
import { setUpDistrict } from "./district.js";
import { byId } from "./dom.js";
import { setUpFaults } from "./faults.js";
import { setUpRequests } from "./requests.js";

const POLL_MS = 500;
const NOTICE_MS = 4000;

/** Why the latest action and the latest refresh failed, if they did. */
const problems = { action: "", refresh: "" };
/** Actions and refreshes run one at a time, so that an old status never undoes a click. */
let queue = Promise.resolve();
let openActions = 0;
let show = start;

/**
 * @param {keyof typeof problems} kind
 * @param {() => Promise<unknown>} work
 */
function enqueue(kind, work) {
  queue = queue.then(async () => {
    problems[kind] = await work().then(
      () => "",
      (error) => error.message,
    );
    byId("problem").textContent = problems.refresh || problems.action;
    byId("problem").hidden = !byId("problem").textContent;
  });
  return queue;
}

/** @type {import("./dom.js").Act} */
async function act(action, done) {
  openActions += 1;
  await enqueue("action", action);
  openActions -= 1;
  if (done && !problems.action) {
    Object.assign(byId("notice"), { textContent: done, hidden: false });
    setTimeout(() => Object.assign(byId("notice"), { hidden: true }), NOTICE_MS);
  }
  await enqueue("refresh", () => show());
}

async function start() {
  /** @type {import("./api.js").Setup} */
  const setup = await call("GET", "setup");
  byId("election").textContent = `${setup.elections.join(" and ")} on ${setup.date}`;
  byId("expire").onclick = () => act(() => call("DELETE", "sessions"), "Every user has to log in again.");
  byId("reset").onclick = () =>
    confirm("Forget all stored data, faults, sessions and requests?") &&
    act(() => call("POST", "reset"), "Everything is forgotten.");
  const [showFaults, showRequests, showDistrict] = [
    setUpFaults(setup, act),
    setUpRequests(act),
    setUpDistrict(setup, act),
  ];
  show = async () => {
    /** @type {import("./api.js").Status} */
    const status = await call("GET", "status");
    if (openActions === 0) showFaults(status);
    await Promise.all([showRequests(status.parked), showDistrict()]);
  };
  await show();
}

for (;;) {
  await enqueue("refresh", () => show());
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
