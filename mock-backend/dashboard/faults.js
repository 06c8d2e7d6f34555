// The switches for the line and the services, the fault presets, and the rules in force.

import { call } from "./api.js";
import { button, byId, field, make, onSubmit, showList } from "./dom.js";

/** @import { ActiveRule, Setup, Status } from "./api.js" */
/** @import { Act } from "./dom.js" */

/** @type {[name: string, effect: unknown, explanation: string][]} */
const PRESETS = [
  ["Server error", { "wls-error": "999" }, "The service fails and stores nothing."],
  ["Gateway timeout", { gateway: 504 }, "The gateway answers 504. Nothing is stored."],
  ["Slow", { delay: "3s..8s" }, "The answer takes 3 to 8 seconds."],
  ["No answer", "hang", "The request hangs until the faults are removed."],
  ["Connection reset", "reset", "The connection breaks before anything is stored."],
  ["Reply lost", "lose-reply", "The backend stores the data, but the client never hears of it."],
  ["Body cut short", "cut-body", "The answer breaks off half way."],
  ["Hold", "hold", "The request waits until you release it."],
  ["Delivered twice", "duplicate", "The backend gets the request twice."],
  ["Captive portal", "captive-portal", "A guest network answers 200 with its own page."],
];

/**
 * Connects the controls, and returns the function that shows a new status.
 * @param {Setup} setup
 * @param {Act} act
 */
export function setUpFaults(setup, act) {
  /** @type {ActiveRule[]} */
  let rules = [];
  /** @param {string} service */
  const switchedOff = (service) => rules.filter(({ rule }) => rule.name === `${service} off`);
  /** @param {ActiveRule} active */
  const remove = ({ id }) => call("DELETE", `faults/${id}`);

  byId("network").append(...setup.networks.map(({ name }) => make("option", {}, name)));
  /** @param {string} name */
  const setNetwork = (name) => act(() => call("PUT", "network", JSON.stringify(name)));
  field("line").onchange = () => setNetwork(field("line").checked ? "online" : "offline");
  field("network").onchange = () => setNetwork(field("network").value);

  for (const service of setup.services) {
    const input = make("input", { type: "checkbox", id: `service-${service}` });
    const off = { name: `${service} off`, service, effect: { gateway: 503 } };
    input.onchange = () =>
      act(() =>
        input.checked ? Promise.all(switchedOff(service).map(remove)) : call("POST", "faults", off),
      );
    byId("services").append(make("label", { className: "switch" }, input, service));
  }

  const groups = setup.services.map((service) => {
    const own = setup.resources.filter((resource) => resource.service === service);
    return make("optgroup", { label: service }, ...own.map(({ name }) => make("option", {}, name)));
  });
  byId("fault-resource").append(make("option", { value: "" }, "every resource"), ...groups);
  for (const [name, effect, title] of PRESETS) {
    const add = () => act(() => call("POST", "faults", { name, effect, ...chosenRequests() }));
    byId("presets").append(Object.assign(button(name, add), { title }));
  }
  onSubmit("custom", () => act(() => call("POST", "faults", field("rule").value)));
  byId("clear-faults").onclick = () => act(() => call("DELETE", "faults"));

  /** @param {Status} status */
  return ({ network, faults }) => {
    rules = faults;
    field("line").checked = network !== "offline";
    byId("line-state").textContent =
      network === "offline" ? "Offline" : network === "online" ? "Online" : "Troubled";
    if (field("network").value !== network) field("network").value = network;
    const profile = setup.networks.find(({ name }) => name === network);
    byId("network-description").textContent = profile?.description ?? `The profile “${network}” is in force.`;
    for (const service of setup.services)
      field(`service-${service}`).checked = switchedOff(service).length === 0;
    showList(
      "rules",
      rules,
      ({ id }) => id,
      (active) =>
        make(
          "li",
          {},
          describe(active),
          button("Remove", () => act(() => remove(active))),
        ),
    );
  };
}

function chosenRequests() {
  return {
    resource: field("fault-resource").value || undefined,
    method: field("fault-method").value || undefined,
    times: Number(field("fault-times").value) || undefined,
  };
}

/** @param {ActiveRule} active */
function describe({ id, rule: { name, ...rule }, fired }) {
  const fields = Object.entries(rule).map(
    ([key, value]) => `${key}: ${JSON.stringify(value).replaceAll('"', "")}`,
  );
  const details = make("div", { className: "hint" }, fields.join(", "));
  return make("span", {}, make("b", {}, name ?? `rule ${id}`), ` fired ${fired}×`, details);
}
