// Chromium with DevTools open, worked over its debugging pipe. The HAR is the Network panel's own export.

import { spawn } from "node:child_process";
import { once } from "node:events";

/** Runs in DevTools: "Export HAR (with sensitive data)", with the file dialog replaced by a string. */
const EXPORT = `(async () => {
  const Network = await import("./panels/network/network.js");
  const Bindings = await import("./models/bindings/bindings.js");
  let text = "";
  Object.assign(Bindings.FileUtils.FileOutputStream.prototype, {
    open: async () => true,
    write: async (part) => { text += part; },
    close: async () => {},
  });
  await Network.NetworkPanel.NetworkPanel.instance().networkLogView.exportAll({ sanitize: false });
  return text;
})()`;

const PRESERVE_LOG = `(async () => {
  const Network = await import("./panels/network/network.js");
  const Logs = await import("./models/logs/logs.js");
  Logs.NetworkLog.NetworkLog.instance();
  Network.NetworkPanel.NetworkPanel.instance().preserveLogSetting.set(true);
  return true;
})()`;

/**
 * @param {string} profile
 * @returns {Promise<import("./main.js").Browser>}
 */
export async function launch(profile) {
  const flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--remote-debugging-pipe"];
  const child = spawn("chromium", [...flags, `--user-data-dir=${profile}`, "about:blank"], {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  const input = /** @type {import("node:stream").Writable} */ (child.stdio[3]);
  const output = /** @type {import("node:stream").Readable} */ (child.stdio[4]);
  let unread = "";
  output.setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop() ?? "";
    for (const message of messages.map((json) => JSON.parse(json)))
      output.emit(`reply ${message.id}`, message);
  });

  let lastId = 0;
  /** @type {(method: string, params?: object, sessionId?: string) => Promise<any>} */
  const send = async (method, params, sessionId) => {
    input.write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
    const [{ result, error }] = await once(output, `reply ${lastId}`);
    if (error ?? result.exceptionDetails) throw new Error(JSON.stringify(error ?? result.exceptionDetails));
    return result;
  };
  /** @param {string} targetId */
  const evaluatorOf = async (targetId) => {
    const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
    return async (/** @type {string} */ expression) =>
      (await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true }, sessionId))
        .result.value;
  };

  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  const devtools = await send("Target.openDevTools", { targetId, panelId: "network" });
  const inDevtools = await evaluatorOf(devtools.targetId);
  return {
    inPage: await evaluatorOf(targetId),
    isRecording: async () =>
      (await inDevtools(`Boolean(document.querySelector(".panel.network"))`)) && inDevtools(PRESERVE_LOG),
    exportHar: () => inDevtools(EXPORT),
    close: async () => {
      send("Browser.close");
      await once(child, "exit");
    },
  };
}
