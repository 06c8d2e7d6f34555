// Firefox with DevTools open, worked over Marionette. The HAR is the Network Monitor's own export.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { until } from "./until.js";

const PREFERENCES = { "marionette.port": 0, "devtools.netmonitor.persistlog": true };

const LOADER = `const { require } = ChromeUtils.importESModule("resource://devtools/shared/loader/Loader.sys.mjs");`;

const OPEN = `${LOADER}
  const { gDevTools } = require("devtools/client/framework/devtools");
  window.toolbox = await gDevTools.showToolboxForTab(gBrowser.selectedTab, { toolId: "netmonitor" });
  return true;`;

/** "Copy All As HAR", which builds the same text as "Save All As HAR". */
const EXPORT = `
  const { store, connector, windowRequire } = window.toolbox.getPanel("netmonitor").panelWin;
  const { HarMenuUtils } = windowRequire("devtools/client/netmonitor/src/har/har-menu-utils");
  const { getSortedRequests } = windowRequire("devtools/client/netmonitor/src/selectors/index");
  return HarMenuUtils.copyAllAsHar(getSortedRequests(store.getState()), connector);`;

/**
 * @param {string} profile
 * @returns {Promise<import("./main.js").Browser>}
 */
export async function launch(profile) {
  const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});\n`);
  writeFileSync(`${profile}/user.js`, lines.join(""));
  const flags = ["--headless", "--marionette", "--remote-allow-system-access", "--profile", profile];
  const child = spawn("firefox", flags, { stdio: "ignore" });
  const port = await until(async () => Number(readFileSync(`${profile}/MarionetteActivePort`, "utf8")));

  const socket = connect(port, "127.0.0.1");
  let unread = Buffer.alloc(0);
  socket.on("data", (/** @type {Buffer} */ bytes) => {
    unread = Buffer.concat([unread, bytes]);
    const start = unread.indexOf(":") + 1;
    const end = start + Number(unread.subarray(0, start - 1));
    if (start === 0 || unread.length < end) return;
    const message = JSON.parse(unread.subarray(start, end).toString());
    unread = unread.subarray(end);
    socket.emit("message", message);
  });
  await once(socket, "message");

  /** @type {(command: string, parameters?: object) => Promise<any>} */
  const send = async (command, parameters = {}) => {
    const json = JSON.stringify([0, 0, command, parameters]);
    socket.write(`${Buffer.byteLength(json)}:${json}`);
    const [[, , error, result]] = await once(socket, "message");
    if (error) throw new Error(error.message);
    return result?.value;
  };
  /** @type {(context: string, body: string) => Promise<any>} */
  const run = async (context, body) => {
    await send("Marionette:SetContext", { value: context });
    return send("WebDriver:ExecuteScript", { script: `return (async () => { ${body} })()`, args: [] });
  };

  await send("WebDriver:NewSession");
  return {
    inPage: (expression) => run("content", `return ${expression}`),
    isRecording: () => run("chrome", OPEN),
    exportHar: () => run("chrome", EXPORT),
    close: async () => {
      await Promise.all([send("Marionette:Quit"), once(child, "exit")]);
    },
  };
}
