// Plays a bad evening on the reference client in real time, and keeps the browser's HAR and the mock's journal.
// These are the recordings that the tests of `wls-harness import` read.
//
//   cargo build && node scripts/record-har/main.js chromium|firefox FOLDER

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { gzipSync } from "node:zlib";
import { until } from "./until.js";

/**
 * @typedef {object} Browser
 * @property {(expression: string) => Promise<any>} inPage
 * @property {() => Promise<boolean>} isRecording
 * @property {() => Promise<string>} exportHar
 * @property {() => Promise<void>} close
 */

const [name, folder] = process.argv.slice(2);
const serve = ["--port", "0", "--client", "fixtures/clients/reference/app"];
const mock = spawn("target/debug/wls-mock", serve, { stdio: ["ignore", "pipe", "inherit"] });
const origin = String(await once(mock.stdout, "data")).match(/http:\/\/[\d.:]+/)?.[0];
const profile = mkdtempSync(`${tmpdir()}/wls-har-`);
/** @type {Browser} */
const browser = await (await import(`./${name}.js`)).launch(profile);

/** @type {(method: string, path: string, body?: unknown) => Promise<string>} */
async function control(method, path, body) {
  const response = await fetch(`${origin}/__mock/${path}`, { method, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}

/** @type {(resource: string, effect: unknown) => Promise<string>} */
const failOnce = (resource, effect) =>
  control("POST", "faults", { resource, method: "POST", times: 1, effect });

/** @param {string} selector */
const shows = (selector) =>
  until(() => browser.inPage(`document.querySelector(${JSON.stringify(selector)}).checkVisibility()`));

/** @type {(selector: string, text: string) => Promise<void>} */
async function type(selector, text) {
  await shows(selector);
  await browser.inPage(`document.querySelectorAll("${selector}").forEach((it) => it.value = "${text}")`);
}

/** @param {string} script that leaves the page */
async function leave(script) {
  await browser.inPage(`window.isOld = true, setTimeout(() => { ${script} })`);
  await until(() => browser.inPage(`!window.isOld && document.readyState === "complete"`));
}

async function logIn() {
  await leave(`location = "${origin}/login"`);
  await type("#username", "uwb2");
  await type("#password", "Geheimes-Kennwort");
  await leave("document.forms[0].submit()");
  await shows("#home");
}

/** @type {(route: string, field?: string, text?: string) => Promise<void>} */
async function save(route, field, text = "") {
  await browser.inPage(`location.hash = "#/"`);
  await until(() => browser.inPage(`!document.querySelector("#save")`));
  await browser.inPage(`location.hash = "#/${route}"`);
  await shows("#save");
  if (field) await type(field, text);
  await browser.inPage(`document.querySelector("#save").click()`);
  await shows("#saved");
}

const synced = () => until(() => browser.inPage(`document.querySelector("#unsent").hidden`));

try {
  await until(browser.isRecording);
  await logIn();
  await save("eroeffnung", "#uhrzeit", "08:01");
  await failOnce("wahlvorstand", { status: 503 });
  await save("wahlvorstand");

  await control("PUT", "network", "offline");
  await save("schliessung", "#uhrzeit", "18:02");
  await shows("#online-indicator.offline");
  await save("ergebnisse/wahl-obw/OBW_A", "input.ergebnis", "11");
  await save("ergebnisse/wahl-obw/OBW_A", "input.ergebnis", "12");
  await control("PUT", "network", "online");
  await synced();

  await failOnce("ergebnisse", { delay: "4s" });
  await save("ergebnisse/wahl-srw/SRW_BAW_B", "input.ergebnis", "13");
  await failOnce("ergebnisse", { "wls-error": "451" });
  await save("ergebnisse/wahl-obw/OBW_C_GUELTIG", "input.ergebnis", "14");
  await failOnce("ergebnisse", "lose-reply");
  await save("ergebnisse/wahl-srw/SRW_BAW_A", "input.ergebnis", "15");
  await leave("location.reload()");
  await shows("#home");
  await synced();

  await control("DELETE", "sessions");
  await save("schliessung", "#uhrzeit", "18:03");
  await logIn();
  await synced();
  await browser.inPage(`location.hash = "#/meldung/wahl-obw"`);
  await shows("#send-schnellmeldung");
  await browser.inPage(`document.querySelector("#send-schnellmeldung").click()`);
  await shows("#error");

  writeFileSync(`${folder}/${name}.har.gz`, gzipSync(await browser.exportHar()));
  writeFileSync(`${folder}/${name}-journal.json.gz`, gzipSync(await control("GET", "journal")));
} finally {
  await browser.close();
  mock.kill();
  rmSync(profile, { recursive: true });
}
