import { setTimeout } from "node:timers/promises";

const GIVE_UP_MS = 120_000;

/**
 * Asks until the answer is truthy. An error counts as "not yet", as a page may be loading.
 * @template T
 * @param {() => Promise<T>} ask
 * @returns {Promise<T>}
 */
export async function until(ask) {
  const end = Date.now() + GIVE_UP_MS;
  let cause;
  while (Date.now() < end) {
    const answer = await ask().catch((error) => {
      cause = error;
    });
    if (answer) return answer;
    await setTimeout(250);
  }
  throw new Error(`waited in vain for ${ask}`, { cause });
}
