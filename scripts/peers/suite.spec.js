import { test as base } from "@playwright/test";
import { Backend } from "./backend.js";
import { plan } from "./plan.js";
import { Player } from "./player.js";

const withFixtures = /** @type {typeof base.extend<object, { backend: Backend }>} */ (base.extend);

const test = withFixtures({
  backend: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const backend = new Backend();
      await backend.listening();
      await use(backend);
      backend.stop();
    },
    { scope: "worker" },
  ],
});

for (const { name, start, steps } of plan.scenarios) {
  test(name, async ({ page, backend }) => {
    await Promise.all([backend.control("POST", "/reset"), page.clock.install({ time: start })]);
    const player = new Player(page, backend);
    for (const step of steps) await player.play(step);
    await player.close();
  });
}
