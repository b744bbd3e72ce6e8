// @ts-check
/** The policies in force, with their actions and hits. */
import * as api from "../api.js";
import { html } from "../dom.js";
import { count, matches, sum, whole } from "../format.js";
import { badge, empty, footnote, link, muted, section, silentReplicas } from "../parts/blocks.js";
import { filters } from "../parts/filters.js";
import { paged, table } from "../parts/table.js";
import { EFFECT_NAMES, effectBadge } from "../parts/verdicts.js";
import { href } from "../route.js";

/** @import { Policy } from "../types.js" */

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

/** @param {Policy} row @param {string} effect */
function hitsCell(row, effect) {
  const { set, policy } = row;
  const [real, observed] = [realHits(row, effect), observedHits(row, effect)];
  const decisions = (/** @type {string} */ verdict) =>
    href("decisions", "", { set, policy, effect, verdict: effect === "deny" ? verdict : "" });
  return [
    real > 0 ? link(decisions("denied"), html("strong", {}, whole(real))) : muted("0"),
    observed > 0 && html("div", {}, link(decisions("observed"), muted(`${whole(observed)} observed`))),
  ];
}

/** @param {Policy} policy */
const actionCell = ({ action, mode, clusters, observingClusters }) => [
  observingClusters === clusters && ACTED.includes(action) ? badge("plain", `would ${action}`) : effectBadge(action),
  mode !== "enforce" && muted(` set in ${mode} mode`),
];

/** @param {Policy[]} rows */
const policyTable = (rows) =>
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
      cell: (/** @type {Policy} */ policy) => hitsCell(policy, effect),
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
    ]),
  async body(route) {
    const answer = await api.policies();
    const { q, action, mode, order = "" } = route.query;
    const chosen = answer.policies.filter(
      (each) =>
        matches(q, [each.set, each.policy]) && (!action || each.action === action) && (!mode || each.mode === mode),
    );
    const weight = ORDERS[order];
    if (weight) chosen.sort((a, b) => weight(b) - weight(a));
    const { rows, pager } = paged(route, chosen);
    return [
      silentReplicas(answer),
      section(
        count(chosen.length, "policy", "policies"),
        rows.length > 0
          ? policyTable(rows)
          : empty(answer.policies.length > 0 ? "No policy matches the filter." : "No policy is in force."),
        pager,
      ),
      footnote(
        "Hits are counted since each replica started. Observed ones are from clusters in which the gateway did not act. A name or a number leads to the decisions that were recorded.",
      ),
    ];
  },
};
