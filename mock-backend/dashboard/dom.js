// Building the page. All that comes from the mock goes in as text, never as markup.

/** @typedef {(action: () => Promise<unknown>, done?: string) => Promise<void>} Act Runs a user's action, and shows its result. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * An input, select or textarea.
 * @param {string} id
 */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function button(label, onclick) {
  return make("button", { type: "button", onclick }, label);
}

/**
 * @param {string} id
 * @param {() => unknown} handler
 */
export function onSubmit(id, handler) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    handler();
  };
}

/** @type {WeakMap<Element, { key: unknown, state: string }>} */
const shown = new WeakMap();

/**
 * Shows one element per item. Those that have not changed stay, so that focus and selection do too.
 * @template Item
 * @param {string} id
 * @param {Item[]} items
 * @param {(item: Item) => unknown} keyOf
 * @param {(item: Item) => HTMLElement} render
 */
export function showList(id, items, keyOf, render) {
  const list = byId(id);
  const before = new Map([...list.children].map((element) => [shown.get(element)?.key, element]));
  const wanted = items.map((item) => {
    const [key, state] = [keyOf(item), JSON.stringify(item)];
    const old = before.get(key);
    if (old && shown.get(old)?.state === state) return old;
    const element = render(item);
    element.toggleAttribute("open", old?.hasAttribute("open") ?? false);
    shown.set(element, { key, state });
    return element;
  });
  const kept = new Set(wanted);
  for (const element of before.values()) if (!kept.has(element)) element.remove();
  wanted.forEach((element, index) => {
    if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
  });
}

/**
 * A URL without the part that nearly all of them share.
 * @param {string} url
 */
export function short(url) {
  return url.replace(/^\/api\/\w+-service\/(businessActions\/)?/, "");
}
