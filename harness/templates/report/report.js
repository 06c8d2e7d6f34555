// Switches between the views, filters the list and works a scenario's timeline. All markup comes
// escaped from the templates; this script builds none from data.

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
const all = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/**
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement | null}
 */
const one = (selector, within = document) => within.querySelector(selector);

/** Its height in the overview. */
const STORE_LANE = "64";

const [record, list, scenario] = all("main > article");
const find = /** @type {HTMLInputElement} */ (one("#find"));
const verdict = /** @type {HTMLSelectElement} */ (one("#verdict"));
const entries = all("li", list).map((item) => ({
  item,
  text: `${item.textContent} ${item.dataset.judged}`.toLowerCase(),
}));

/** `#record`, `#scenarios:TEXT` or `#scenario-INDEX:SUBJECT`. */
async function route() {
  const hash = location.hash;
  const [place, argument = ""] = hash.slice(1).split(":");
  const packed = document.getElementById(place.replace(/^scenario-/, "packed-"));
  if (place.startsWith("scenario-") && packed) {
    const markup = await unpack(packed.textContent ?? "");
    if (location.hash !== hash) return;
    scenario.innerHTML = markup;
    show(scenario);
    enter(decodeURIComponent(argument));
  } else if (place === "scenarios") {
    if (argument) [find.value, verdict.value] = [decodeURIComponent(argument), ""];
    filter();
    show(list);
  } else {
    show(record);
  }
}

/** @param {string} base64 */
function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/** @param {HTMLElement} view */
function show(view) {
  for (const other of [record, list, scenario]) other.hidden = other !== view;
  const [toRecord, toList] = all(".bar nav a");
  toRecord.ariaCurrent = view === record ? "page" : null;
  toList.ariaCurrent = view === record ? null : "page";
  one("h1", view)?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function filter() {
  const words = find.value.toLowerCase().split(/\s+/);
  for (const { item, text } of entries) {
    const hasVerdict = verdict.value === "" || item.dataset.verdict === verdict.value;
    item.hidden = !hasVerdict || !words.every((word) => text.includes(word));
  }
  one("#shown")?.replaceChildren(String(entries.filter(({ item }) => !item.hidden).length));
}

/**
 * Opens a scenario at the problem with this subject, or else at its first.
 * @param {string} subject
 */
function enter(subject) {
  for (const [index, button] of all(".row > th button").entries()) button.tabIndex = index === 0 ? 0 : -1;
  const problems = all(".problem");
  const problem = problems.find((candidate) => candidate.dataset.subject === subject) ?? problems[0];
  if (!problem) return;
  problem.toggleAttribute("open", true);
  visit(problem);
}

/** @param {HTMLElement} problem */
function visit(problem) {
  follow(problem.dataset.follows ?? "");
  // The problem tells this story itself.
  for (const story of all("[data-story]")) story.hidden = true;
  if (problem.dataset.at) go(problem.dataset.at);
}

/** @param {string} id of a row or a step */
function go(id) {
  const target = document.getElementById(id);
  const row = target?.matches(".row") ? target : target && one(".row", target);
  row?.scrollIntoView({ block: "center" });
  if (row) one("th button", row)?.focus({ preventScroll: true });
}

/**
 * Makes this the table's one stop for the tab key, and shows where it is in source and overview.
 * @param {HTMLElement} row
 */
function select(row) {
  for (const current of all(".current")) current.classList.remove("current");
  for (const button of all(".row > th button[tabindex='0']")) button.tabIndex = -1;
  one("th button", row)?.setAttribute("tabindex", "0");
  const step = row.closest("tbody");
  const sourceLine = one(`.source [data-line="${step?.dataset.line}"]`);
  const column = one(`.overview [data-go="${row.id || step?.id}"]`);
  for (const element of [row, sourceLine, column]) element?.classList.add("current");
  const source = one(".source");
  if (sourceLine && source) source.scrollTop = sourceLine.offsetTop - source.clientHeight / 2;
}

/** @param {string} write its number, or "" for none */
function follow(write) {
  const choice = /** @type {HTMLSelectElement | null} */ (one("#follow"));
  if (choice) choice.value = write;
  for (const story of all("[data-story]")) story.hidden = story.dataset.story !== write;
  for (const mark of all("[data-write]")) mark.classList.toggle("traced", mark.dataset.write === write);

  const columns = all(".overview svg:has(> .traced)").map((column) => ({
    x: column.getAttribute("x"),
    lanes: all(".traced", column).map((mark) => mark.getAttribute("y")),
  }));
  const thread = columns.flatMap(({ x, lanes }, index) => {
    const down = line({ x1: x, y1: lanes[0], x2: x, y2: lanes.at(-1) });
    const next = columns[index + 1];
    if (!next) return [down];
    // Along a lane that both have, and the store's before any other.
    const shared = lanes.filter((lane) => next.lanes.includes(lane));
    const lane = shared.find((y) => y === STORE_LANE) ?? shared.at(-1);
    return [down, line({ x1: x, y1: lane ?? lanes.at(-1), x2: next.x, y2: lane ?? next.lanes[0] })];
  });
  one("#thread")?.replaceChildren(...thread);
}

/** @param {Record<string, string | null | undefined>} ends */
function line(ends) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", "line");
  for (const [name, value] of Object.entries(ends)) element.setAttribute(name, value ?? "0");
  return element;
}

/**
 * Opens or closes a row's details, or the rows that it folds.
 * @param {HTMLElement} row
 */
function toggle(row) {
  const button = one("th button[aria-expanded]", row);
  if (!button) return;
  const open = flip(button);
  let next = row.nextElementSibling;
  if (next?.matches(".details")) {
    next.toggleAttribute("hidden", !open);
    return;
  }
  for (; next?.matches(".folded, .details"); next = next.nextElementSibling) {
    next.toggleAttribute("hidden", !open || next.matches(".details"));
    one("[aria-expanded]", next)?.setAttribute("aria-expanded", "false");
  }
}

/** @param {HTMLElement} button */
function flip(button) {
  const open = button.ariaExpanded !== "true";
  button.ariaExpanded = String(open);
  return open;
}

/** @param {HTMLElement} button */
function toggleStoreDiff(button) {
  const changes = one(".changes", button.closest("tbody") ?? scenario);
  changes?.toggleAttribute("hidden", !flip(button));
  changes?.scrollIntoView({ block: "nearest" });
}

/** @param {HTMLElement} button */
async function copy(button) {
  const command = button.previousElementSibling ?? button;
  getSelection()?.selectAllChildren(command);
  // Over plain HTTP there is no clipboard, and the command stays selected.
  await navigator.clipboard?.writeText(command.textContent ?? "");
}

/** What a click does; the first selector that matches decides. */
const clicks = /** @satisfies {Record<string, (element: HTMLElement) => unknown>} */ ({
  "[data-go]": (element) => go(element.dataset.go ?? ""),
  "[data-copy]": copy,
  "[data-write]": (element) => follow(element.matches(".traced") ? "" : (element.dataset.write ?? "")),
  ".problem:not([open]) > summary": (element) => visit(element.parentElement ?? element),
  "button.store": toggleStoreDiff,
  ".row": (row) => {
    select(row);
    toggle(row);
  },
});

/**
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
const reached = (event, selector) =>
  event.target instanceof Element ? event.target.closest(selector) : null;

scenario.addEventListener("click", (event) => {
  for (const [selector, act] of Object.entries(clicks)) {
    const element = reached(event, selector);
    if (element) return void act(element);
  }
});
scenario.addEventListener("focusin", (event) => {
  const row = reached(event, ".row");
  if (row) select(row);
});
scenario.addEventListener("change", (event) => {
  if (event.target instanceof HTMLSelectElement) follow(event.target.value);
});
scenario.addEventListener("keydown", (event) => {
  const row = reached(event, ".row");
  if (!row) return;
  const rows = all(".row:not([hidden])");
  const at = rows.indexOf(row);
  const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: rows.length - 1 }[event.key];
  if (to === undefined || !rows[to]) return;
  event.preventDefault();
  one("th button", rows[to])?.focus();
});

list.addEventListener("input", filter);
one("#print")?.addEventListener("click", () => print());
for (const control of all("#print, search")) control.hidden = false;
addEventListener("hashchange", route);
await route();
