// @ts-check
/** The policies in force, with their modes and hits. */
import * as api from "../api.js";
import { html } from "../dom.js";
import { count, matches, sum, whole } from "../format.js";
import { badge, empty, link, muted, section, silentReplicas } from "../parts/blocks.js";
import { filters } from "../parts/filters.js";
import { paged, table } from "../parts/table.js";
import { href } from "../route.js";

/** @import { Policy } from "../types.js" */

const EFFECTS = {
  deny: "Denied",
  warn: "Warned",
  mutate: "Mutated",
  audit: "Audited",
  shadow: "Shadowed",
  exempted: "Exempted",
  undetermined: "Undetermined",
};

/** @param {Policy} policy */
const allHits = ({ hits }) => sum(Object.values(hits));

/** @param {Policy[]} rows */
const policyTable = (rows) =>
  table("Policies", rows, ({ set, policy }) => `${set} ${policy}`, [
    { name: "Policy", heads: true, cell: ({ policy }) => link(href("decisions", "", { policy }), policy) },
    { name: "Set", cell: ({ set }) => set },
    { name: "Mode", cell: ({ mode }) => badge(mode === "enforce" ? "info" : mode === "warn" ? "warn" : "plain", mode) },
    { name: "Role", style: "muted", cell: ({ role }) => role },
    { name: "Clusters", style: "number", cell: ({ clusters }) => whole(clusters) },
    ...Object.entries(EFFECTS).map(([effect, name]) => ({
      name,
      style: "number",
      cell: (/** @type {Policy} */ { hits }) => (hits[effect] ? html("strong", {}, whole(hits[effect])) : muted("0")),
    })),
  ]);

/** @type {import("./index.js").Page} */
export const policies = {
  title: () => "Policies",
  controls: (route) =>
    filters(route, [
      { name: "q", label: "Policy", hint: "name or set" },
      { name: "mode", label: "Mode", choices: { "": "Any", enforce: "enforce", warn: "warn", shadow: "shadow" } },
      { name: "order", label: "Order", choices: { "": "By set", hits: "Most hits first" } },
    ]),
  async body(route) {
    const answer = await api.policies();
    const { q, mode, order } = route.query;
    const chosen = answer.policies.filter(
      (each) => matches(q, [each.set, each.policy]) && (!mode || each.mode === mode),
    );
    if (order) chosen.sort((a, b) => allHits(b) - allHits(a));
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
      html(
        "p",
        { class: "footnote" },
        "Hits are counted since each replica started. A policy's name leads to its decisions.",
      ),
    ];
  },
};
