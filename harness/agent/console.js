// Reports console output and uncaught errors.

import { emit } from "./channel.js";
import { wrap } from "./natives.js";

const LONGEST_LINE = 2000;

/** @param {unknown} value */
function describe(value) {
  if (value instanceof Error) return value.stack?.includes(value.message) ? value.stack : String(value);
  try {
    return typeof value === "object" ? JSON.stringify(value) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

/**
 * @param {string} level
 * @param {unknown[]} values
 */
export function log(level, values) {
  emit({ type: "logged", level, text: values.map(describe).join(" ").slice(0, LONGEST_LINE) });
}

for (const level of ["log", "info", "warn", "error"]) {
  wrap(console, level, (original, _self, args) => {
    log(level, args);
    original(...args);
  });
}

addEventListener("error", (event) => log("error", ["Uncaught", event.error ?? event.message]));
addEventListener("unhandledrejection", (event) => log("error", ["Uncaught in a promise", event.reason]));
