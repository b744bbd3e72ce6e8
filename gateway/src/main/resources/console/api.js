// @ts-check
/** Reads the admin port. Responses are cached briefly, so filtering and paging send no request. */
import { parse } from "./json.js";
import { search } from "./route.js";

/** @import { Parameters } from "./route.js" */
/** @import { Audits, Decision, Decisions, NativePolicies, Policies, Status, Traffic } from "./types.js" */

const SECOND = 1000;
const PATIENCE = 20 * SECOND;

/** The gateway answered with an HTTP error. */
export class Refusal extends Error {}

/** @type {Map<string, {until: number, answer: Promise<unknown>}>} */
const kept = new Map();

/** @param {string} path */
async function ask(path) {
  // Not the page's whole URL: fetch refuses one that holds a password.
  const url = new URL(path, location.origin + location.pathname);
  const response = await fetch(url, { cache: "no-store", signal: AbortSignal.timeout(PATIENCE) });
  const text = await response.text();
  if (response.ok) return response.headers.get("Content-Type")?.includes("json") ? parse(text) : text;
  const cause = `${text.trim().slice(0, 300)} (HTTP ${response.status})`;
  throw [400, 404].includes(response.status) ? new Refusal(cause) : new Error(cause);
}

/** @param {string} path @param {number} seconds for which the response is cached */
function read(path, seconds) {
  for (const [key, { until }] of kept) {
    if (until <= performance.now()) kept.delete(key);
  }
  const known = kept.get(path);
  if (known) return known.answer;
  const entry = { until: Number.POSITIVE_INFINITY, answer: ask(path) };
  kept.set(path, entry);
  entry.answer.then(
    () => {
      entry.until = performance.now() + seconds * SECOND;
    },
    (error) => {
      if (error instanceof Refusal) entry.until = performance.now() + 5 * SECOND;
      else kept.clear();
    },
  );
  return entry.answer;
}

/** Detects an outage even while the cached responses are fresh. */
export const heartbeat = () => read("healthz", 1);

export const status = () => /** @type {Promise<Status>} */ (read("api/v1/clusters", 10));

export const policies = () => /** @type {Promise<Policies>} */ (read("api/v1/policies", 10));

/** @param {string} cluster */
export const nativePolicies = (cluster) =>
  /** @type {Promise<NativePolicies>} */ (read(`api/v1/clusters/${encodeURIComponent(cluster)}/native`, 10));

/** One answer for all pages, so that they agree. */
export const traffic = () => /** @type {Promise<Traffic>} */ (read("api/v1/traffic", 10));

/** @param {Parameters} query */
export const decisions = (query, seconds = 0) =>
  /** @type {Promise<Decisions>} */ (read(`api/v1/decisions${search(query)}`, seconds));

/** An explanation that failed is asked for again soon. @param {string} uid @param {Parameters} query */
export async function decision(uid, query) {
  const path = `api/v1/decisions/${encodeURIComponent(uid)}${search(query)}`;
  const record = /** @type {Decision} */ (await read(path, 600));
  const entry = kept.get(path);
  if (entry && record.explanationError) entry.until = Math.min(entry.until, performance.now() + 10 * SECOND);
  return record;
}

/** @param {Parameters} query */
export const audits = (query) => /** @type {Promise<Audits>} */ (read(`api/v1/violations${search(query)}`, 30));
