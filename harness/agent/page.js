// The agent's entry in a page.

import { stages, stir, until, waitFor } from "./activity.js";
import { commands, connect, report } from "./channel.js";
import { assumeConditions } from "./conditions.js";
import { hook, hooks } from "./hooks.js";
import { nativeFetch, nextTask } from "./natives.js";
import { closePopups } from "./print.js";
import { AGENT_PATH, conditions, settings } from "./settings.js";
import "./dump.js";
import "./local-storage.js";
import "./outline.js";
import "./registration.js";
import "./user.js";
import "./xhr.js";

/** A page that a worker served may come from a cache, with the conditions of long ago. */
function currentConditions() {
  if (!navigator.serviceWorker.controller) return settings.conditions;
  const request = new XMLHttpRequest();
  request.open("GET", `${AGENT_PATH}conditions`, false);
  request.send();
  return JSON.parse(request.responseText);
}

assumeConditions(currentConditions());

// In real time the timers go unseen, but what they change on the screen must end a moment.
const anyChange = { subtree: true, childList: true, attributes: true, characterData: true };
if (settings.realTime) new MutationObserver(stir).observe(document, anyChange);

const loading = waitFor("file");
addEventListener("load", () => nextTask(loading));

// A download or an empty answer leaves the page in place; the harness then calls `stay`.
const leaving = stages();
addEventListener("beforeunload", () => leaving(waitFor("navigation")));
addEventListener("pagehide", () => report("flush"));
commands.stay = () => leaving();

/** The script may wait for the clock, so the harness asks for its end. @type {string | undefined} */
let scriptOutcome;
/** @param {{name: string, values: object}} argument */
commands.script = ({ name, values }) => {
  scriptOutcome = undefined;
  hook(name)(values).then(
    () => {
      scriptOutcome = "";
    },
    (/** @type {unknown} */ error) => {
      scriptOutcome = String(error);
    },
  );
};
commands.scriptOutcome = () => scriptOutcome;

commands.announceLine = () => dispatchEvent(new Event(conditions.online ? "online" : "offline"));
commands.renewSession = () => void until(waitFor("session"), () => nativeFetch(`${AGENT_PATH}session`));

/** @param {string} name Survives navigation, so that the next page says which tab it is in. */
commands.name = (name) => {
  window.name = name;
};

Object.defineProperty(window, "__wlsAgent", {
  value: {
    hooks,
    /** @param {Promise<unknown>} module The harness puts this around each `import()` that it serves. */
    imports: (module) => until(waitFor("file"), () => module),
  },
});

document.currentScript?.remove();
connect({ kind: window === top && !opener ? "page" : "frame", name: top?.name ?? "" }, closePopups);
