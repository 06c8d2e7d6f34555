// Takes the place of printing and of dialogs, which would stop the page until someone answers.

import { emit } from "./channel.js";
import { log } from "./console.js";
import { wrap } from "./natives.js";

/** @type {Window[]} */
const popups = [];

/**
 * @param {StyleSheetList | CSSRuleList} rules
 * @returns {Generator<MediaList>}
 */
function* mediaLists(rules) {
  for (const rule of rules) {
    if ("media" in rule) yield/** @type {MediaList} */ (rule.media);
    if ("cssRules" in rule) yield* mediaLists(/** @type {CSSRuleList} */ (rule.cssRules));
  }
}

/** @param {Document} page What it would put on paper, which its print styles decide. */
function printed(page) {
  const lists = [...mediaLists(page.styleSheets)].map((list) => ({ list, before: list.mediaText }));
  for (const { list, before } of lists) {
    list.mediaText = before.replace(/\b(print|screen)\b/g, (medium) =>
      medium === "print" ? "screen" : "print",
    );
  }
  const copy = /** @type {HTMLElement} */ (page.documentElement.cloneNode(true));
  for (const element of copy.querySelectorAll("script, link, style")) element.remove();
  const style = page.createElement("style");
  const sheets = [...page.styleSheets].filter(({ media }) => matchMedia(media.mediaText).matches);
  style.textContent = sheets.flatMap((sheet) => [...sheet.cssRules].map((rule) => rule.cssText)).join("\n");
  copy.querySelector("head")?.append(style);
  // biome-ignore lint/performance/useDomNodeTextContent: only the text that reaches the paper counts
  const result = { text: page.body?.innerText ?? "", html: copy.outerHTML };
  for (const { list, before } of lists) list.mediaText = before;
  return result;
}

/** @param {Window | null} target */
function takeOverDialogs(target) {
  try {
    if (!target) return;
    target.print = () => {
      target.dispatchEvent(new Event("beforeprint"));
      emit({ type: "printed", ...printed(target.document) });
      target.dispatchEvent(new Event("afterprint"));
    };
    for (const name of ["alert", "confirm", "prompt"]) {
      wrap(target, name, (_original, _self, [text, suggestion]) => {
        log("dialog", [text]);
        return { confirm: true, prompt: suggestion ?? "" }[name];
      });
    }
  } catch {
    // A window of another origin.
  }
}

takeOverDialogs(window);

wrap(window, "open", (original, _self, args) => {
  const popup = original(...args);
  if (popup) popups.push(popup);
  takeOverDialogs(popup);
  return popup;
});

const frameWindow = Object.getOwnPropertyDescriptor(HTMLIFrameElement.prototype, "contentWindow")?.get;
Object.defineProperty(HTMLIFrameElement.prototype, "contentWindow", {
  get() {
    const frame = frameWindow?.call(this);
    takeOverDialogs(frame);
    return frame;
  },
});

export function closePopups() {
  for (const popup of popups) popup.close();
}
