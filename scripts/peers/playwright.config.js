import { defineConfig } from "@playwright/test";
import { plan } from "./plan.js";

// The mock cuts the worker's line, so Playwright can be spared following the worker's traffic and console.
process.env.PLAYWRIGHT_DISABLE_SERVICE_WORKER_NETWORK = "1";
process.env.PLAYWRIGHT_DISABLE_SERVICE_WORKER_CONSOLE = "1";

export default defineConfig({
  testMatch: "suite.spec.js",
  fullyParallel: true,
  timeout: 120_000,
  outputDir: `${plan.output}/results`,
  reporter: [["dot"], ["json", { outputFile: `${plan.output}/report.json` }]],
  build: { external: ["**/*.js"] },
  use: {
    launchOptions: { executablePath: plan.browser, args: ["--disable-gpu", "--v8-cache-options=none"] },
    timezoneId: "Europe/Berlin",
    trace: "off",
    screenshot: "off",
    video: "off",
  },
});
