// Builds the fixture clients that need it, each into its own dist/.

import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "vite";

const CLIENTS = [
  { name: "model", entry: "src/worker/wahl-worker.js", worker: "wahl-worker.js" },
  { name: "workbox", entry: "src/sw.js", worker: "sw.js" },
  { name: "plain", entry: "src/worker.js", worker: "worker.js", base: "/wls/" },
];

for (const { name, entry, worker, base } of CLIENTS) {
  const root = fileURLToPath(new URL(`../fixtures/clients/${name}`, import.meta.url));
  const dist = join(root, "dist");
  await build({ root, base, logLevel: "warn", build: { assetsDir: "" } });

  // The list that Workbox's own build tools would put in the worker.
  const manifest = readdirSync(dist).map((url) => ({
    url,
    revision: hash("md5", readFileSync(join(dist, url))),
  }));
  await build({
    root,
    logLevel: "warn",
    define: { "self.__WB_MANIFEST": JSON.stringify(manifest), "process.env.NODE_ENV": '"production"' },
    build: { emptyOutDir: false, lib: { entry, name: "worker", formats: ["iife"], fileName: () => worker } },
  });
  console.log(`built ${dist}`);
}
