// Compares two report folders: every scenario of the second must be judged as in the first.
// Usage: node scripts/same-verdicts.js FIRST SECOND [REASON]
// A scenario that the second could not stage for this reason is listed and excused.

import { readFileSync } from "node:fs";

/**
 * @typedef {object} Scenario
 * @property {string} name
 * @property {string} verdict
 * @property {string[]} verifies
 * @property {Record<string, string>} judged
 * @property {{subject: string, seen: string}[]} problems
 */

/** @type {(folder: string) => Scenario[]} */
const scenariosIn = (folder) => JSON.parse(readFileSync(`${folder}/report.json`, "utf8")).scenarios;

/** @type {(scenario: Scenario | undefined) => Record<string, string | undefined>} */
const verdictsOf = (scenario) => ({ scenario: scenario?.verdict ?? "absent", ...scenario?.judged });

const [first, second, reason] = process.argv.slice(2);
const wanted = new Map(scenariosIn(first).map((scenario) => [scenario.name, scenario]));
const scenarios = scenariosIn(second);
let agreeing = 0;

for (const scenario of scenarios) {
  if (
    reason &&
    scenario.verdict === "not-verified" &&
    scenario.problems.some(({ seen }) => seen.includes(reason))
  ) {
    console.log(`${scenario.name}: not staged`);
    continue;
  }
  const [before, now] = [wanted.get(scenario.name), scenario].map(verdictsOf);
  // Beside what a scenario stages, a situation may or may not arise as the client races itself.
  const isChance = (/** @type {string} */ id) =>
    !scenario.verifies.includes(id) &&
    [before[id], now[id]].every((verdict) => [undefined, "passed", "not-observed"].includes(verdict));
  const differing = Object.keys({ ...before, ...now }).filter(
    (id) => before[id] !== now[id] && !isChance(id),
  );
  for (const id of differing) console.log(`${scenario.name}: ${id} was ${before[id]}, and is ${now[id]}`);
  if (differing.length === 0) agreeing += 1;
  else process.exitCode = 1;
}

console.log(`${agreeing} of ${scenarios.length} scenarios agree`);
if (agreeing === 0) process.exitCode = 1;
