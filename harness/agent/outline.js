// Describes the visible page, so that `init` can find selectors for its profile.

import { commands } from "./channel.js";
import { finishAnimations, locate, squeeze, textOf, visibleMatches } from "./screen.js";

const LONGEST_TEXT = 400;
const BUTTONS = "button, a, input[type=submit], input[type=button], [role=button], [role=tab]";
/** Frameworks number the ids that they make up. */
const MADE_UP = /^:|^_r_|(^|[-_:])(v|r|input|el|id|mui|mat|radix)[-_:]?\d|[0-9a-f]{8}/i;

/** @param {string} text */
const cssString = (text) =>
  `"${text.replace(/["\\\n\r]/g, (sign) => `\\${sign.charCodeAt(0).toString(16)} `)}"`;

/**
 * Selectors that a developer chose for this element, the steadiest first.
 * @param {Element} element
 */
function handlesOf(element) {
  const named = [...element.attributes].filter(
    ({ name, value }) =>
      /^(data-[\w-]+|name|role)$/.test(name) && value && value.length < 80 && !MADE_UP.test(value),
  );
  const attributes = named.map(({ name, value }) => `[${name}=${cssString(value)}]`);
  return element.id && !MADE_UP.test(element.id) ? [`#${CSS.escape(element.id)}`, ...attributes] : attributes;
}

/** @param {Element} element */
function marksOf(element) {
  const handles = handlesOf(element);
  const classes = [...element.classList].map((name) => `.${CSS.escape(name)}`);
  const states = handles.flatMap((handle) =>
    [...classes, ...handles.slice(1)].map((state) => handle + state),
  );
  return [...handles, ...states, ...classes, CSS.escape(element.localName)];
}

/**
 * A selector that finds just this control. It names the dialog, or the election's part of the page, that holds it.
 * @param {HTMLElement} control
 * @param {string} wahlID
 */
function selectorOf(control, wahlID) {
  const scopes = [];
  for (let outer = control.parentElement; outer; outer = outer.parentElement) {
    scopes.push(...handlesOf(outer).map((handle) => `${handle} `));
  }
  const needed = scopes.filter((scope) => scope.includes(wahlID) || scope.includes('dialog"]'));
  if (control.closest("dialog")) needed.push("dialog ");
  const tag = CSS.escape(control.localName);
  const text = control.matches(BUTTONS) ? textOf(control) : "";
  const isAlone = (/** @type {string} */ css) => visibleMatches(css).length === 1;
  const choices = [...needed, "", ...scopes].flatMap((scope) => [
    ...handlesOf(control).flatMap((handle) => (isAlone(scope + handle) ? { css: scope + handle } : [])),
    ...(text ? [{ css: scope + tag, text }] : marksOf(control).map((mark) => ({ css: scope + mark }))),
  ]);
  return choices.find((choice) => locate(choice) === control);
}

/**
 * @param {URL | Location} url
 * @returns {string} As a recipe's `goto` would have it.
 */
const routeOf = ({ pathname, search, hash }) =>
  hash && pathname === location.pathname ? hash : pathname + search + hash;

/**
 * @param {HTMLElement} element
 * @param {string} wahlID
 */
function describeControl(element, wahlID) {
  const isLink =
    element instanceof HTMLAnchorElement && !["", "#"].includes(element.getAttribute("href") ?? "");
  const staysInside =
    isLink && element.origin === location.origin && !element.target && !element.hasAttribute("download");
  const names = ["id", "class", "name", "title", "aria-label", "data-test", "data-testid", "data-action"];
  return {
    selector: selectorOf(element, wahlID),
    words: squeeze(
      [textOf(element), ...names.map((name) => element.getAttribute(name))].join(" "),
    ).toLowerCase(),
    isLink,
    address: staysInside ? routeOf(new URL(element.href)) : undefined,
    isField: !element.matches(BUTTONS),
    inMenu: element.closest("nav, [role=tablist]") !== null,
    inDialog: element.closest("dialog, [role=dialog], [role=alertdialog], [aria-modal=true]") !== null,
  };
}

/** @param {string} wahlID */
commands.outline = (wahlID) => {
  finishAnimations();
  const elements = visibleMatches(":not(html, svg *)").map((element) => {
    const text = textOf(element);
    return { marks: marksOf(element), text: text.length > LONGEST_TEXT ? undefined : text };
  });
  const controls = visibleMatches(`${BUTTONS}, input[type=number], input[inputmode=numeric]`);
  return {
    title: squeeze(document.title),
    address: routeOf(location),
    elements,
    controls: controls.map((control) => describeControl(control, wahlID)),
  };
};
