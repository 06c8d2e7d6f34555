// What the user does. Events are dispatched here, as a WebDriver click takes some fifty times as long.

import { commands } from "./channel.js";
import { wrap } from "./natives.js";
import { madeByHarness } from "./requests.js";
import { coverOf, finishAnimations, locate } from "./screen.js";

const BUBBLING = { bubbles: true, cancelable: true, composed: true };

/**
 * Acts on an element only if a user could.
 * @param {import("./settings.js").Selector} selector
 * @param {(element: HTMLElement) => void} act
 * @returns {"missing" | "disabled" | "covered" | "done"}
 */
function use(selector, act) {
  finishAnimations();
  const element = locate(selector);
  if (!element) return "missing";
  if (element.closest(":disabled, [aria-disabled=true]")) return "disabled";
  element.scrollIntoView({ block: "center", behavior: "instant" });
  const modal = document.querySelector(":modal");
  const cover = coverOf(element);
  const isOwnLabel = cover?.closest("label")?.control === element;
  if (element.closest("[inert]") || (modal && !modal.contains(element)) || (cover && !isOwnLabel))
    return "covered";
  moveMouse();
  act(element);
  return "done";
}

/** @param {{selector: import("./settings.js").Selector}} argument */
commands.click = ({ selector }) =>
  use(selector, (element) => {
    element.dispatchEvent(new PointerEvent("pointerdown", { ...BUBBLING, isPrimary: true }));
    if (element.dispatchEvent(new MouseEvent("mousedown", BUBBLING))) element.focus();
    element.dispatchEvent(new PointerEvent("pointerup", { ...BUBBLING, isPrimary: true }));
    element.dispatchEvent(new MouseEvent("mouseup", BUBBLING));
    element.dispatchEvent(new PointerEvent("click", { ...BUBBLING, detail: 1 }));
  });

/** @param {{selector: import("./settings.js").Selector, text: string}} argument */
commands.type = ({ selector, text }) =>
  use(selector, (element) => {
    element.focus();
    // Frameworks watch the element's own `value`, and would take a change made through it for theirs.
    if (!Reflect.set(Object.getPrototypeOf(element), "value", text, element) || !("value" in element)) {
      throw new Error("it is no input field");
    }
    if (element.value !== text) throw new Error(`the field does not accept "${text}"`);
    element.dispatchEvent(new InputEvent("input", { ...BUBBLING, inputType: "insertText", data: text }));
    element.dispatchEvent(new Event("change", BUBBLING));
    element.blur();
  });

function moveMouse() {
  for (const type of ["pointermove", "mousemove"])
    document.body?.dispatchEvent(new PointerEvent(type, BUBBLING));
}

/** Clients differ in which input they count as a sign of life, so the user also taps a key that does nothing. */
commands.moveMouse = () => {
  moveMouse();
  for (const type of ["keydown", "keyup"])
    document.body?.dispatchEvent(new KeyboardEvent(type, { ...BUBBLING, key: "Shift" }));
};

let followsHistory = false;

wrap(window, "addEventListener", (original, _self, args) => {
  followsHistory ||= args[0] === "popstate";
  return original(...args);
});
wrap(Reflect.get(window, "navigation"), "addEventListener", (original, _self, args) => {
  followsHistory = true;
  return original(...args);
});

/** @param {string} address A hash or a path, followed within the application if it has a router. */
commands.goto = (address) => {
  const url = new URL(address, location.href);
  if (url.origin !== location.origin) throw new Error("it leads out of the application");
  const oldURL = location.href;
  const isSamePage = url.pathname + url.search === location.pathname + location.search;
  if (!isSamePage && !followsHistory && !onpopstate) return location.assign(url);
  history.pushState(null, "", url);
  // The browser would fire these in a later task, which nothing could wait for.
  dispatchEvent(new PopStateEvent("popstate", { state: null }));
  if (isSamePage) dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL: url.href }));
};

/** @param {{method: string, url: string, headers: Record<string, string>, body: string | null}} request */
commands.request = ({ url, ...init }) => {
  const token = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]*)/)?.[1];
  if (token && init.method !== "GET") init.headers["x-xsrf-token"] = decodeURIComponent(token);
  moveMouse();
  madeByHarness.add(init);
  // The history gets the outcome.
  fetch(url, init).catch(() => {});
};
