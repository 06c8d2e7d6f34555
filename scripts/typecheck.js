// Runs the type checker on every tsconfig*.json that git tracks or would track.

import { execFileSync, spawnSync } from "node:child_process";

const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", ":(glob)**/tsconfig*.json"];
const projects = execFileSync("git", listing, { encoding: "utf8" }).split("\0").filter(Boolean);

for (const project of projects) {
  console.log(project);
  const check = ["node_modules/typescript/bin/tsc", "--project", project];
  if (spawnSync(process.execPath, check, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
