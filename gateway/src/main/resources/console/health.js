// @ts-check
/** Finds what is wrong with a cluster. */
import { count, moment, problemText, sum, words } from "./format.js";

/** @import { Tone } from "./parts/blocks.js" */
/** @import { Cluster, Series } from "./types.js" */
/** @typedef {{tone: Tone, text: string}} Trouble */

/** @type {Record<string, Tone>} */
const CACHES = { synced: "good", disabled: "plain", syncing: "info", unreachable: "bad" };
/** @type {Record<string, Tone>} */
const REGISTRATIONS = { in_step: "good", missing: "bad", suspended: "bad" };

/** @type {Record<string, Tone>} */
const NATIVE_STATES = { in_step: "good", pending: "info" };

/** @param {string} state */
export const nativeTone = (state) => NATIVE_STATES[state] ?? "warn";

/** @param {string} state */
export const cacheTone = (state) => CACHES[state] ?? "warn";

/** @type {Record<import("./types.js").PolicySet["state"], Tone>} */
export const SET_TONES = {
  current: "good",
  pending: "warn",
  staged: "info",
  stale: "warn",
  unavailable: "bad",
  refused: "bad",
};

/** @param {string} state */
export const registrationTone = (state) => REGISTRATIONS[state] ?? "warn";

/** What follows when a file has never been read without error. */
const WITHOUT_FILE = {
  auth: "Every call is refused, since its auth file cannot be used",
  source: "Its objects cannot be read, since its kubeconfig or snapshot cannot be used",
  agent: "Agents are refused, since their token file cannot be used",
};

/** @param {Cluster} cluster @returns {Trouble[]} */
function accessTroubles({ fileErrors = [], token, missingPermissions = [] }) {
  /** @type {Trouble[]} */
  const all = fileErrors.map((error) => ({
    tone: error.lastGoodInUse ? "warn" : "bad",
    text: `${error.lastGoodInUse ? "A file is broken, and what it held before is in use" : WITHOUT_FILE[error.part]}: ${problemText(error)}`,
  }));
  if (token && Date.parse(token.expires) <= Date.now())
    all.push({ tone: "bad", text: `The gateway's token expired at ${moment(new Date(token.expires))}` });
  else if (token?.state === "failing")
    all.push({
      tone: "warn",
      text: `Token renewal is failing, and the token expires at ${moment(new Date(token.expires))}`,
    });
  if (missingPermissions.length > 0) all.push({ tone: "warn", text: "The gateway's role lacks permissions" });
  return all;
}

/** A cluster whose calls are refused may go quiet, so that counts until it gets a verdict. @param {Series} series @returns {Trouble[]} */
function callTroubles({ requests, unavailable, refused, lastCallRefusedWith }) {
  /** @type {Trouble[]} */
  const all = [];
  const recent = (/** @type {number[]} */ counts) => sum(counts.slice(-5));
  // Another replica may have given a verdict since.
  const last = refused.findLastIndex(Boolean);
  if (lastCallRefusedWith && sum(requests.slice(last + 1)) === 0)
    all.push({
      tone: "bad",
      text: `Its last call got HTTP ${lastCallRefusedWith} and no verdict; ${count(sum(refused), "call")} got an error in the last hour`,
    });
  else if (recent(refused) > 0)
    all.push({
      tone: "warn",
      text: `${count(recent(refused), "call")} got an HTTP error and no verdict in the last 5 minutes`,
    });
  if (recent(unavailable) > 0)
    all.push({ tone: "bad", text: `${count(recent(unavailable), "request")} lacked facts in the last 5 minutes` });
  return all;
}

/** @param {Cluster} cluster @param {Series | undefined} series */
export function healthOf(cluster, series) {
  const { error, agents, registration, native, caches, policies, unavailablePolicySets } = cluster;
  const all = [...accessTroubles(cluster), ...(series ? callTroubles(series) : [])];
  if (error) all.push({ tone: "bad", text: error });
  if (agents === 0) all.push({ tone: "bad", text: "No agent is connected" });
  if (registration)
    all.push({ tone: registrationTone(registration.state), text: `Registration: ${words(registration.state)}` });
  if (native) all.push({ tone: nativeTone(native.state), text: `Native policies: ${words(native.state)}` });
  for (const set of unavailablePolicySets) all.push({ tone: "warn", text: `Policy set ${set} is unavailable` });
  for (const { kind, state, set } of caches)
    all.push({ tone: cacheTone(state), text: `${kind} cache${set ? ` of policy set ${set}` : ""}: ${words(state)}` });
  if (policies === 0) all.push({ tone: "warn", text: "No policy is in force" });

  const troubles = ["bad", "warn", "info"].flatMap((tone) => all.filter((each) => each.tone === tone));
  const tone = troubles[0]?.tone ?? "good";
  const rank = ["bad", "warn", "info", "good"].indexOf(tone);
  return { tone, rank, label: ["Failing", "Degraded", "Syncing", "Healthy"][rank], troubles };
}
