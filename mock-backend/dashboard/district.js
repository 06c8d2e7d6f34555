// One district: what it has stored, its stage of the day, and messages to it.

import { call } from "./api.js";
import { button, byId, field, make, onSubmit, short, showList } from "./dom.js";

/** @import { Setup } from "./api.js" */
/** @import { Act } from "./dom.js" */

/**
 * Connects the controls, and returns the function that shows the stored data afresh.
 * @param {Setup} setup
 * @param {Act} act
 */
export function setUpDistrict(setup, act) {
  const district = field("district");
  for (const { name, kind, number } of setup.users) {
    district.append(make("option", { value: name }, `${number} ${kind} (user ${name})`));
  }
  district.onchange = () => act(async () => {});
  for (const stage of ["opened", "closed", "counted"]) {
    byId("stages").append(
      button(stage, () => act(() => call("PUT", "stage", { district: district.value, stage }))),
    );
  }
  const send = async () => {
    await call("POST", "broadcast", {
      text: field("message").value,
      district: field("to-all").checked ? null : district.value,
    });
    field("message").value = "";
  };
  onSubmit("broadcast", () => act(send, "The client gets the message when it next asks for one."));

  return async () => {
    /** @type {{ stored: Record<string, unknown> }} */
    const { stored } = await call("GET", `state?district=${encodeURIComponent(district.value)}`);
    showList(
      "stored",
      Object.entries(stored),
      ([url]) => url,
      ([url, value]) => {
        const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
        return make("details", {}, make("summary", { title: url }, short(url)), make("pre", {}, text));
      },
    );
  };
}
