// What the user can see.

import { commands, stateParts } from "./channel.js";
import { wrap } from "./natives.js";
import { settings } from "./settings.js";

/** @param {string} text */
export const squeeze = (text) => text.replace(/\s+/g, " ").trim();

/** @type {WeakRef<ShadowRoot>[]} */
const shadowRoots = [];

wrap(Element.prototype, "attachShadow", (original, _self, args) => {
  const root = original(...args);
  shadowRoots.push(new WeakRef(root));
  return root;
});

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isVisible(element) {
  const { width, height } = element.getBoundingClientRect();
  if (width > 0 && height > 0) {
    // Controls are often made transparent and laid over a picture of themselves.
    const opacityProperty = !element.matches("input, select, textarea, button");
    return element.checkVisibility({ visibilityProperty: true, opacityProperty });
  }
  // A container has no box of its own if all in it floats or is positioned.
  const { display, overflow } = getComputedStyle(element);
  const content = [...element.children, ...(element.shadowRoot?.children ?? [])];
  return display !== "none" && overflow === "visible" && content.some(isVisible);
}

/**
 * Those of the document, then those of each web component.
 * @param {string} css
 */
export function visibleMatches(css) {
  const roots = [document, ...shadowRoots.flatMap((root) => root.deref() ?? [])];
  return /** @type {HTMLElement[]} */ (
    roots.flatMap((root) => [...root.querySelectorAll(css)]).filter(isVisible)
  );
}

/** @param {Element} element */
export function textOf(element) {
  const isButton = element instanceof HTMLInputElement && ["button", "submit"].includes(element.type);
  return squeeze(isButton ? element.value : (element.textContent ?? ""));
}

/**
 * The first visible match. By text, an exact match wins, and the innermost among nested ones.
 * @param {import("./settings.js").Selector} selector
 */
export function locate({ css, text }) {
  const matches = visibleMatches(css);
  if (!text) return matches.at(0);
  const holding = matches.filter((element) => textOf(element).includes(squeeze(text)));
  const innermost = holding.filter(
    (outer) => !holding.some((inner) => inner !== outer && outer.contains(inner)),
  );
  return innermost.find((element) => textOf(element) === squeeze(text)) ?? innermost.at(0);
}

/**
 * Whatever lies over the middle of the element's visible part.
 * @param {Element} element
 */
export function coverOf(element) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const x = (Math.max(left, 0) + Math.min(right, innerWidth)) / 2;
  const y = (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
  const hit = /** @type {Document | ShadowRoot} */ (element.getRootNode()).elementFromPoint(x, y);
  return hit && !element.contains(hit) && !hit.contains(element) ? hit : undefined;
}

function isUsable() {
  if (locate({ css: ":modal, [aria-modal=true]" })) return false;
  const ready = locateSign("ready");
  if (!ready) return true;
  if (ready.closest("[inert]")) return false;
  for (
    let cover = coverOf(ready);
    cover && !cover.contains(ready);
    cover = cover.parentElement ?? undefined
  ) {
    const { width, height } = cover.getBoundingClientRect();
    if (width * height > (innerWidth * innerHeight) / 2) return false;
  }
  return true;
}

/** Animations run on real time, so they are taken to their end. An endless one cannot be. */
export function finishAnimations() {
  for (const animation of document.getAnimations()) {
    if (animation.playState === "running" && animation.effect?.getComputedTiming().endTime !== Infinity) {
      animation.finish();
    }
  }
}

/** @param {string} sign */
function locateSign(sign) {
  try {
    return locate(settings.signs[sign]);
  } catch {
    // The harness learns of a selector that does not parse from `commands.visible`.
    return undefined;
  }
}

/** Until its style sheets have come, a page is not drawn, and has in it what they will hide. */
function awaitsStyle() {
  if (document.readyState === "complete") return false;
  /** @type {NodeListOf<HTMLLinkElement>} */
  const links = document.querySelectorAll("head link[rel=stylesheet i][href]:not([disabled])");
  return [...links].some((link) => !link.sheet && matchMedia(link.media || "all").matches);
}

stateParts.push((probed) => {
  if (!probed) return {};
  finishAnimations();
  const signs = awaitsStyle() ? [] : Object.keys(settings.signs).filter(locateSign);
  const controlled = navigator.serviceWorker.controller !== null;
  return { shows: { signs, usable: isUsable(), controlled } };
});

/** @param {import("./settings.js").Selector} selector */
commands.visible = (selector) => locate(selector) !== undefined;
// biome-ignore lint/performance/useDomNodeTextContent: only the text that a user sees counts
commands.text = () => squeeze(document.body?.innerText ?? "");
