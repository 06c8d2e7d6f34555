// Dates and timers that follow the harness's clock.

import { busy, stir } from "./activity.js";
import { commands, stateParts } from "./channel.js";
import { NativeDate, nextTask, override, wrap } from "./natives.js";
import { conditions, settings } from "./settings.js";

/**
 * @typedef {object} Timer
 * @property {() => void} run
 * @property {number} due `Infinity` for a frame that waits for the clock's next move.
 * @property {number} depth How many timers led to this one.
 * @property {boolean} released Its turn has come. Realms take turns, so that timers never race.
 */

/** As in HTML, a chain of timers slows down after this many, so that an endless one lets time pass. */
const LONGEST_INSTANT_CHAIN = 5;
const SHORTEST_CHAINED_DELAY = 4;

/** @type {Map<number, Timer>} */
const timers = new Map();
let lastTimerId = 0;
let runningDepth = 0;
let openedAt = conditions.now;

export const wallClock = () =>
  settings.realTime ? NativeDate.now() : conditions.now + conditions.wallOffset;

/**
 * @param {Timer} timer
 * @param {number} delay
 */
function schedule(timer, delay) {
  const wait = timer.depth > LONGEST_INSTANT_CHAIN ? Math.max(delay, SHORTEST_CHAINED_DELAY) : delay;
  timer.due = conditions.now + wait;
  timer.released = false;
  if (wait === 0) release(timer);
  stir();
}

/** @param {Timer} timer */
function release(timer) {
  timer.released = true;
  const done = busy("timer");
  nextTask(() => {
    // Promise callbacks of the timer belong to its chain, and run before the next task.
    nextTask(() => {
      runningDepth = 0;
      done();
    });
    runningDepth = timer.depth;
    timer.run();
  });
}

/**
 * @param {(...args: unknown[]) => void} callback
 * @param {unknown} delay
 * @param {unknown[]} args
 * @param {boolean} repeats
 */
function addTimer(callback, delay, args, repeats) {
  lastTimerId += 1;
  const id = lastTimerId;
  const wait = delay === "frame" ? Infinity : Math.max(0, Number(delay) | 0);
  /** @type {Timer} */
  const timer = {
    due: 0,
    depth: runningDepth + 1,
    released: false,
    run() {
      if (!timers.has(id)) return;
      timer.depth += 1;
      if (repeats) schedule(timer, wait);
      else timers.delete(id);
      callback.apply(globalThis, args);
    },
  };
  timers.set(id, timer);
  schedule(timer, wait);
  return id;
}

/** @param {number} id */
function removeTimer(id) {
  if (timers.delete(Number(id))) stir();
}

/**
 * A frame comes at once, but an endless animation gets only a few each time the clock moves.
 * @param {() => void} callback
 */
const addFrame = (callback) =>
  addTimer(callback, runningDepth > LONGEST_INSTANT_CHAIN ? "frame" : 0, [], false);

/** @param {number} now The real value of what was a guess: timers set so far keep their distance. */
export function correctClock(now) {
  for (const timer of timers.values()) timer.due += now - conditions.now;
  openedAt = now;
  conditions.now = now;
}

commands.fire = () => {
  const waiting = [...timers.values()].filter((timer) => !timer.released);
  for (const timer of waiting.filter(({ due }) => due <= conditions.now).sort((a, b) => a.due - b.due)) {
    // Time has passed since it was set, so it starts a new chain.
    timer.depth = 1;
    release(timer);
  }
  for (const frame of waiting.filter(({ due }) => due === Infinity)) release(frame);
};

stateParts.push(() => {
  const dues = [...timers.values()].map(({ due }) => due);
  return { nextTimer: dues.reduce((a, b) => Math.min(a, b), Infinity), frames: dues.includes(Infinity) };
});

function replaceDates() {
  NativeDate.now = wallClock;
  globalThis.Date = new Proxy(NativeDate, {
    apply: () => new NativeDate(wallClock()).toString(),
    construct: (target, args, newTarget) =>
      Reflect.construct(target, args.length > 0 ? args : [wallClock()], newTarget),
  });
  NativeDate.prototype.constructor = Date;
  override(performance, "now", () => conditions.now - openedAt);
  Object.defineProperty(performance, "timeOrigin", { get: () => openedAt + conditions.wallOffset });

  /** @type {any} */
  const temporal = Reflect.get(globalThis, "Temporal");
  const instant = () => temporal.Instant.fromEpochMilliseconds(wallClock());
  /** @param {unknown[]} args */
  const zoned = ([zone]) => instant().toZonedDateTimeISO(zone ?? temporal.Now.timeZoneId());
  wrap(temporal?.Now, "instant", instant);
  wrap(temporal?.Now, "zonedDateTimeISO", (_now, _self, args) => zoned(args));
  for (const part of ["PlainDateTime", "PlainDate", "PlainTime"]) {
    wrap(temporal?.Now, `p${part.slice(1)}ISO`, (_now, _self, args) => zoned(args)[`to${part}`]());
  }
}

function replaceTimers() {
  for (const name of ["setTimeout", "setInterval"]) {
    wrap(globalThis, name, (_original, _self, [callback, delay, ...args]) => {
      const run = typeof callback === "function" ? callback : () => Function(String(callback))();
      return addTimer(run, delay, args, name === "setInterval");
    });
  }
  wrap(globalThis, "requestAnimationFrame", (_original, _self, [callback]) =>
    addFrame(() => callback(performance.now())),
  );
  wrap(globalThis, "requestIdleCallback", (_original, _self, [callback]) =>
    addFrame(() => callback({ didTimeout: false, timeRemaining: () => 50 })),
  );
  for (const name of ["clearTimeout", "clearInterval", "cancelAnimationFrame", "cancelIdleCallback"]) {
    wrap(globalThis, name, (_original, _self, [id]) => removeTimer(id));
  }
  wrap(AbortSignal, "timeout", (_original, _self, [delay]) => {
    const controller = new AbortController();
    addTimer(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay, [], false);
    return controller.signal;
  });
}

if (!settings.realTime) {
  replaceDates();
  replaceTimers();
}
