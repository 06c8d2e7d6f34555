// What the user can see.

import { commands, stateParts } from "./channel.js";
import { settings } from "./settings.js";

/** @param {string} text */
const squeeze = (text) => text.replace(/\s+/g, " ").trim();

/** @param {Element} element */
function isVisible(element) {
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/**
 * The first visible match. By text, an exact match wins, and the innermost among nested ones.
 * @param {import("./settings.js").Selector} selector
 */
export function locate({ css, text }) {
  const matches = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(css)].filter(isVisible));
  if (!text) return matches.at(0);
  const textOf = (/** @type {HTMLElement} */ element) => squeeze(element.textContent ?? "");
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
  const hit = document.elementFromPoint(x, y);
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

stateParts.push((probed) => {
  if (!probed) return {};
  finishAnimations();
  const signs = Object.keys(settings.signs).filter(locateSign);
  const controlled = navigator.serviceWorker.controller !== null;
  return { shows: { signs, usable: isUsable(), controlled } };
});

/** @param {import("./settings.js").Selector} selector */
commands.visible = (selector) => locate(selector) !== undefined;
// biome-ignore lint/performance/useDomNodeTextContent: only the text that a user sees counts
commands.text = () => squeeze(document.body?.innerText ?? "");
