// @ts-check
/** Reads the admin port. Responses are cached briefly, so filtering and paging send no request. */
import { parse } from "./json.js";
import { search } from "./route.js";

/** @import { Parameters } from "./route.js" */
/** @import { Audits, Database, Decision, Decisions, HistoryPage, HistoryRows, NativePolicies, Policies, Status, Traffic, Trend } from "./types.js" */

const SECOND = 1000;
const PATIENCE = 20 * SECOND;
const HISTORY = "api/v1/history";

/** The gateway answered with an HTTP error. */
export class Refusal extends Error {}

/** @type {Map<string, {until: number, answer: Promise<unknown>}>} */
const kept = new Map();

/** Not from the page's whole URL: fetch refuses one that holds a password. @param {string} path */
const urlOf = (path) => new URL(path, location.origin + location.pathname);

/** @param {string} path */
async function ask(path) {
  const response = await fetch(urlOf(path), { cache: "no-store", signal: AbortSignal.timeout(PATIENCE) });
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
      // A database that is down says nothing about the other answers.
      if (error instanceof Refusal || path.startsWith(`${HISTORY}/`)) entry.until = performance.now() + 5 * SECOND;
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

export const rollouts = () =>
  /** @type {Promise<{rollouts: import("./types.js").Rollout[]}>} */ (read("api/v1/rollouts", 2));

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

export const database = () => /** @type {Promise<Database>} */ (read(HISTORY, 2));

/** @template {keyof HistoryRows} List @param {List} list @param {Parameters} query */
export async function history(list, query) {
  const page = /** @type {Record<string, unknown>} */ (await read(`${HISTORY}/${list}${search(query)}`, 30));
  return /** @type {HistoryPage<List>} */ ({ ...page, rows: page[list] });
}

/** @param {Parameters} query */
export const trend = (query) => /** @type {Promise<Trend>} */ (read(`${HISTORY}/trend${search(query)}`, 30));

/** The browser adds the admin token to a link, as it does to a fetch. @param {Parameters} query */
export const exportUrl = (query) => urlOf(`${HISTORY}/export${search(query)}`).href;

/** The request goes on, so a later refresh can still use its answer. @template T @param {number} seconds @param {Promise<T>} answer @param {T} [earlier] to use if it takes longer @returns {Promise<T>} */
export const within = (seconds, answer, earlier) =>
  new Promise((resolve, reject) => {
    answer.then(resolve, reject);
    setTimeout(
      () => (earlier ? resolve(earlier) : reject(new Error(`No answer within ${seconds} s`))),
      seconds * SECOND,
    );
  });
