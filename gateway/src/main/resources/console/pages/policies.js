// @ts-check
/** The policies in force, with their actions and hits. */
import * as api from "../api.js";
import { html } from "../dom.js";
import { count, matches, sum, whole } from "../format.js";
import { HITS_FIELD, hitsText, recordedHits } from "../hits.js";
import { badge, empty, footnote, link, muted, section, silentReplicas } from "../parts/blocks.js";
import { filters } from "../parts/filters.js";
import { policyKey } from "../parts/grid.js";
import { paged, table } from "../parts/table.js";
import { EFFECT_NAMES, effectBadge } from "../parts/verdicts.js";
import { href } from "../route.js";

/** @import { Counts, HistoryRows, Policy } from "../types.js" */
/** @typedef {Policy & {counters?: Counts}} Row `counters` are those of all replicas, if the hits are only this one's */

/** Under `observe` the gateway does not act on these effects. */
const ACTED = ["deny", "warn", "mutate"];

/** @param {Policy} policy @param {string} effect */
const observedHits = ({ observed }, effect) => (ACTED.includes(effect) ? (observed[effect] ?? 0) : 0);

/** @param {Policy} policy @param {string} effect */
const realHits = (policy, effect) => (policy.hits[effect] ?? 0) - observedHits(policy, effect);

/** @type {Record<string, (policy: Policy) => number>} */
const ORDERS = {
  denials: (policy) => realHits(policy, "deny"),
  observed: (policy) => observedHits(policy, "deny"),
  hits: ({ hits }) => sum(Object.values(hits)),
};

/** @param {Policy[]} policies @param {HistoryRows["policies"][]} recorded @param {boolean | undefined} partial @returns {Row[]} */
function withRecorded(policies, recorded, partial) {
  const byPolicy = Map.groupBy(recorded, policyKey);
  return policies.map((policy) => {
    /** @type {Row} */
    const row = { ...policy, hits: {}, observed: {}, counters: partial ? policy.hits : undefined };
    for (const { effect, hits } of byPolicy.get(policyKey(policy)) ?? []) {
      const plain = effect.replace("observed_", "");
      row.hits[plain] = (row.hits[plain] ?? 0) + hits;
      if (plain !== effect) row.observed[plain] = hits;
    }
    return row;
  });
}

/** @param {Row} row @param {string} effect @param {string | undefined} since */
function hitsCell(row, effect, since) {
  const { set, policy, counters } = row;
  const [real, observed] = [realHits(row, effect), observedHits(row, effect)];
  const text = (/** @type {number} */ hits) => hitsText(hits, Boolean(counters));
  const decisions = (/** @type {string} */ verdict) =>
    href("decisions", "", { set, policy, effect, verdict: effect === "deny" ? verdict : "", since });
  return [
    real > 0
      ? link(decisions("denied"), html("strong", {}, text(real)))
      : muted((counters?.[effect] ?? 0) > observed ? "?" : "0"),
    observed > 0 && html("div", {}, link(decisions("observed"), muted(`${text(observed)} observed`))),
  ];
}

/** @param {Policy} policy */
const actionCell = ({ action, mode, clusters, observingClusters }) => [
  observingClusters === clusters && ACTED.includes(action) ? badge("plain", `would ${action}`) : effectBadge(action),
  mode !== "enforce" && muted(` set in ${mode} mode`),
];

/** @param {Row[]} rows @param {string | undefined} since */
const policyTable = (rows, since) =>
  table("Policies", rows, ({ set, policy }) => `${set} ${policy}`, [
    {
      name: "Policy",
      style: "wraps",
      heads: true,
      cell: ({ set, policy }) => link(href("decisions", "", { set, policy }), policy),
    },
    { name: "Set", cell: ({ set }) => set },
    { name: "Action", cell: actionCell },
    {
      name: "Clusters",
      style: "number",
      cell: ({ clusters, observingClusters }) => [
        whole(clusters),
        observingClusters > 0 && html("div", { class: "muted" }, `${whole(observingClusters)} observing`),
      ],
    },
    ...Object.entries(EFFECT_NAMES).map(([effect, name]) => ({
      name,
      style: "number",
      cell: (/** @type {Row} */ policy) => hitsCell(policy, effect, since),
    })),
  ]);

/** @type {import("./index.js").Page} */
export const policies = {
  title: () => "Policies",
  controls: (route) =>
    filters(route, [
      { name: "q", label: "Policy", hint: "name or set" },
      {
        name: "action",
        label: "Action",
        choices: { "": "Any", deny: "deny", warn: "warn", mutate: "mutate", audit: "audit", shadow: "shadow" },
      },
      {
        name: "mode",
        label: "Mode of the set",
        choices: { "": "Any", enforce: "enforce", warn: "warn", shadow: "shadow" },
      },
      {
        name: "order",
        label: "Order",
        choices: {
          "": "By set",
          denials: "Most denials first",
          observed: "Most observed denials first",
          hits: "Most hits first",
        },
      },
      HITS_FIELD,
    ]),
  async body(route) {
    const answer = await api.policies();
    const { q, action, mode, order = "" } = route.query;
    const { rows: recorded, since, partial, note } = await recordedHits("policies", route, answer);
    const chosen = (recorded ? withRecorded(answer.policies, recorded, partial) : answer.policies).filter(
      (each) =>
        matches(q, [each.set, each.policy]) && (!action || each.action === action) && (!mode || each.mode === mode),
    );
    const weight = ORDERS[order];
    if (weight) chosen.sort((a, b) => weight(b) - weight(a));
    const { rows, pager } = paged(route, chosen);
    return [
      silentReplicas(answer),
      note,
      section(
        count(chosen.length, "policy", "policies"),
        rows.length > 0
          ? policyTable(rows, since)
          : empty(answer.policies.length > 0 ? "No policy matches the filter." : "No policy is in force."),
        pager,
      ),
      footnote(
        "Observed hits are from clusters in which the gateway did not act. A name or a number leads to the decisions that were recorded, and are still kept.",
      ),
    ];
  },
};
