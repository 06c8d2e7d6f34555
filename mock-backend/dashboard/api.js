// The control API, and the shapes of its answers.

/**
 * @typedef {{ name: string, description: string }} Network
 * @typedef {{ name: string, kind: string, number: string }} User
 * @typedef {{ date: string, elections: string[], users: User[], services: string[],
 *   resources: { name: string, service: string }[], networks: Network[] }} Setup
 * @typedef {{ name?: string, effect: unknown, [condition: string]: unknown }} Rule
 * @typedef {{ id: number, rule: Rule, fired: number }} ActiveRule
 * @typedef {{ id: number, method: string, url: string, connected: boolean,
 *   wait: "held" | "hung" | { until: string } }} Parked
 * @typedef {{ network: string, faults: ActiveRule[], parked: Parked[] }} Status
 * @typedef {{ text: string, size: number }} Excerpt
 * @typedef {{ id: number, arrived: string, method: string, url: string, user: string | null,
 *   resource: string | null, request: Excerpt, rule: string | null, applied: number, ended: string | null,
 *   answer: { status: number, genuine: boolean, body: Excerpt } | null, notes: string[] }} Entry
 */

/**
 * @param {string} method
 * @param {string} path Relative to /__mock/.
 * @param {unknown} [body] A string is sent as it is.
 */
export async function call(method, path, body) {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  const response = await fetch(path, {
    method,
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: body === undefined ? null : typeof body === "string" ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error("The mock does not answer. Is it still running?");
  });
  if (response.status === 401) throw new Error("Add #token=YOUR_TOKEN to this page's address.");
  const answer = response.status === 204 ? null : await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
