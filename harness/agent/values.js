// Stored values as JSON. What JSON lacks becomes an object with one key that starts with `$`.

import { busy, until } from "./activity.js";

/**
 * @param {ArrayBufferLike | ArrayBufferView} bytes
 * @returns {string}
 */
export function toBase64(bytes) {
  const view = ArrayBuffer.isView(bytes)
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new Uint8Array(bytes);
  return view.toBase64();
}

/**
 * @param {any} value
 * @param {Promise<unknown>[]} blobs Gets a promise for each blob; the result is whole once they settle.
 * @param {object[]} [ancestors]
 * @returns {unknown}
 */
export function encode(value, blobs, ancestors = []) {
  if (typeof value === "bigint") return { $bigint: String(value) };
  if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
  if (value === null || typeof value !== "object") return value;
  if (ancestors.includes(value)) return { $other: "cycle" };
  if (ArrayBuffer.isView(value)) return { $bytes: toBase64(value) };

  /** @param {unknown} child */
  const inner = (child) => encode(child, blobs, [...ancestors, value]);
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  switch (kind) {
    case "Array":
      return value.map(inner);
    case "Object":
      return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, inner(child)]));
    case "ArrayBuffer":
      return { $bytes: toBase64(value) };
    case "Date":
      return { $date: value.getTime() };
    case "Map":
      return { $map: inner([...value]) };
    case "Set":
      return { $set: inner([...value]) };
    case "Blob":
    case "File": {
      const blob = { $blob: { type: value.type, bytes: "" } };
      const read = async () => {
        blob.$blob.bytes = toBase64(await value.arrayBuffer());
      };
      blobs.push(until(busy("blob"), read));
      return blob;
    }
    default:
      return { $other: kind };
  }
}

/** @param {unknown} value */
export async function encodeWhole(value) {
  /** @type {Promise<unknown>[]} */
  const blobs = [];
  const encoded = encode(value, blobs);
  await Promise.all(blobs);
  return encoded;
}

/**
 * @param {any} value
 * @returns {any}
 */
export function revive(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(revive);
  if ("$bytes" in value) return Uint8Array.fromBase64(value.$bytes).buffer;
  if ("$blob" in value) return new Blob([Uint8Array.fromBase64(value.$blob.bytes)], value.$blob);
  if ("$date" in value) return new Date(value.$date);
  if ("$map" in value) return new Map(revive(value.$map));
  if ("$set" in value) return new Set(revive(value.$set));
  if ("$bigint" in value) return BigInt(value.$bigint);
  if ("$number" in value) return Number(value.$number);
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, revive(child)]));
}
