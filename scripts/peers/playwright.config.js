import { defineConfig } from "@playwright/test";
import { plan } from "./plan.js";

// The mock cuts the worker's line, so Playwright can be spared following the worker's traffic and console.
process.env.PLAYWRIGHT_DISABLE_SERVICE_WORKER_NETWORK = "1";
process.env.PLAYWRIGHT_DISABLE_SERVICE_WORKER_CONSOLE = "1";

// The last --disable-features stands, so it repeats those of Playwright's own that bear on loading a page.
const own = [
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "HttpsUpgrades",
  "PaintHolding",
  "ThirdPartyStoragePartitioning",
];
const lean = [...plan.lean.args, `--disable-features=${[...own, ...plan.lean.without]}`];

export default defineConfig({
  testMatch: "suite.spec.js",
  fullyParallel: true,
  timeout: 120_000,
  outputDir: `${plan.output}/results`,
  reporter: [["dot"], ["json", { outputFile: `${plan.output}/report.json` }]],
  build: { external: ["**/*.js"] },
  use: {
    launchOptions: {
      executablePath: plan.browser,
      args: ["--disable-gpu", "--v8-cache-options=none", ...lean],
    },
    timezoneId: "Europe/Berlin",
    trace: "off",
    screenshot: "off",
    video: "off",
  },
});
