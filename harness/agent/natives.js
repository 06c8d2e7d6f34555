// The browser's own functions, kept for the agent's use before it replaces them.

export const NativeDate = Date;
export const nativeFetch = fetch.bind(globalThis);
export const nativeSetTimeout = setTimeout.bind(globalThis);
const nativeNow = performance.now.bind(performance);
const realOrigin = performance.timeOrigin;

export const realTime = () => realOrigin + nativeNow();

/**
 * Replaces a method, if this browser and realm have it.
 * @param {any} owner
 * @param {string} name
 * @param {(original: (...args: any[]) => any, self: any, args: any[]) => any} replacement
 */
export function wrap(owner, name, replacement) {
  const original = owner?.[name];
  if (typeof original !== "function") return;
  owner[name] = new Proxy(original, {
    apply: (target, self, args) => replacement(target.bind(self), self, args),
  });
}

/**
 * Calls `made` with each new instance of a global class.
 * @param {string} name
 * @param {(instance: any) => void} made
 */
export function watchInstances(name, made) {
  const watched = new Proxy(Reflect.get(globalThis, name), {
    construct(target, args, newTarget) {
      const instance = Reflect.construct(target, args, newTarget);
      made(instance);
      return instance;
    },
  });
  Reflect.set(globalThis, name, watched);
}

/** @param {string} name */
export const prototypeOf = (name) => Reflect.get(globalThis, name)?.prototype;

/**
 * Hides a property of one object behind a fixed value.
 * @param {object} object
 * @param {string} name
 * @param {unknown} value
 */
export function override(object, name, value) {
  Object.defineProperty(object, name, { value, configurable: true });
}

/** @type {(() => void)[]} */
const tasks = [];
const taskChannel = new MessageChannel();
const postTask = taskChannel.port2.postMessage.bind(taskChannel.port2);
taskChannel.port1.onmessage = () => tasks.shift()?.();

/**
 * Runs `task` once all pending promise callbacks have run. Browsers do not throttle this.
 * @param {() => void} task
 */
export function nextTask(task) {
  tasks.push(task);
  postTask(0);
}
