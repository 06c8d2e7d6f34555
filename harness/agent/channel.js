// The socket to the harness: events and this realm's state go up, commands come down.

import { activity, describeActivity, stir } from "./activity.js";
import { nextTask, realTime } from "./natives.js";
import { AGENT_PATH } from "./settings.js";

/** @typedef {{type: string, incomplete?: boolean} & Record<string, unknown>} AgentEvent */

/** @type {Record<string, (argument: any) => unknown>} */
export const commands = {};
/** Each adds its fields to every state that is sent. @type {((probed: boolean) => object)[]} */
export const stateParts = [describeActivity];

/** @type {AgentEvent[]} */
const unsent = [];
let sentEvents = 0;
/** @type {WebSocket | undefined} */
let socket;

/**
 * Takes the event's place in the order now. While it is `incomplete`, its body may still be filled in.
 * @param {AgentEvent} event
 */
export function emit(event) {
  event.stamp = realTime();
  unsent.push(event);
  stir();
  return event;
}

/**
 * @param {string} occasion With `flush`, nothing more will come by itself, so incomplete events go too.
 * @param {object} [reply]
 */
export function report(occasion, reply) {
  if (socket?.readyState !== WebSocket.OPEN) return;
  const firstIncomplete = occasion === "flush" ? -1 : unsent.findIndex((event) => event.incomplete);
  const events = unsent.splice(0, firstIncomplete < 0 ? unsent.length : firstIncomplete);
  const state = Object.assign(
    { withholds: unsent.length > 0 },
    ...stateParts.map((part) => part(occasion === "probe")),
  );
  // Counted first, so that a report too large for a string shows as a loss.
  sentEvents += events.length;
  socket.send(JSON.stringify({ first: sentEvents - events.length, events, state, reply }, wellFormed));
}

/** @type {(key: string, value: unknown) => unknown} Half a surrogate pair is no valid JSON text. */
export const wellFormed = (_key, value) => (typeof value === "string" ? value.toWellFormed() : value);

/** @param {MessageEvent<string>} message */
async function obey(message) {
  const { id, name, argument } = JSON.parse(message.data);
  /** @type {object} */
  let reply;
  try {
    reply = { id, value: await commands[name](argument) };
  } catch (error) {
    reply = { id, error: String(error) };
  }
  nextTask(() => report(name, reply));
}

// The state that goes with every reply is the answer to these.
commands.probe = () => {};
commands.flush = () => {};

/**
 * @param {Record<string, string>} identity
 * @param {() => void} [closed]
 */
export function connect(identity, closed) {
  socket = new WebSocket(`ws://${location.host}${AGENT_PATH}socket?${new URLSearchParams(identity)}`);
  socket.onmessage = obey;
  socket.onclose = closed ?? null;
  activity.onRest = () => report("rest");
}
