// @ts-check
/** Exemptions, in the order in which they expire. */
import * as api from "../api.js";
import { html } from "../dom.js";
import { count, matches, whole } from "../format.js";
import { badge, empty, footnote, link, muted, section, silentReplicas, source } from "../parts/blocks.js";
import { filters } from "../parts/filters.js";
import { paged, table } from "../parts/table.js";
import { href } from "../route.js";

/** @import { Exemption } from "../types.js" */

const DAY = 86_400_000;
/** As in the warnings of `fleetgate check`. */
const SOON_DAYS = 14;

/** @param {Exemption} exemption */
const daysLeft = ({ expires }) => (expires ? (Date.parse(expires) - Date.now()) / DAY : Number.MAX_VALUE);

/** @param {Exemption} exemption */
function expiry(exemption) {
  const { expires, expired } = exemption;
  if (!expires) return muted("never");
  const days = daysLeft(exemption);
  const left = days < 1 ? "Within a day" : `In ${count(Math.round(days), "day")}`;
  return [
    html("time", { datetime: expires, title: expires }, expires.slice(0, 10)),
    " ",
    expired ? badge("bad", "Expired") : days <= SOON_DAYS && badge("warn", left),
  ];
}

/** @param {Exemption} exemption */
function scopeCell({ scope, conditional }) {
  const parts = Object.entries(scope).map(([key, value]) =>
    html("div", {}, muted(`${key} `), [value].flat().join(", ")),
  );
  if (conditional) return [parts, html("div", {}, "as its own conditions say")];
  return parts.length > 0 ? parts : badge("warn", "everything");
}

/** @param {Exemption} exemption */
const isUnused = ({ hits, audited = 0 }) => hits + audited === 0;

/** @param {Exemption[]} rows */
const exemptionTable = (rows) =>
  table("Exemptions", rows, ({ set, name }) => `${set} ${name}`, [
    {
      name: "Exemption",
      style: "wraps",
      heads: true,
      cell: (row) => [row.name, html("div", { class: "muted" }, source(row))],
    },
    { name: "Expires (UTC)", style: "tight", cell: expiry },
    { name: "Set", cell: ({ set }) => set },
    { name: "Lifts", style: "wraps", cell: ({ policies }) => policies.join(", ") },
    { name: "Scope", style: "wraps", cell: scopeCell },
    { name: "Reason", style: "wraps wide", cell: ({ reason }) => reason },
    { name: "Owner", style: "wraps", cell: ({ owner }) => owner },
    {
      name: "Hits",
      style: "number",
      cell: ({ name, hits }) => (hits > 0 ? link(href("decisions", "", { exemption: name }), whole(hits)) : muted("0")),
    },
    {
      name: "In audits",
      style: "number",
      cell: ({ audited }) => (audited ? whole(audited) : muted(audited === 0 ? "0" : "n/a")),
    },
  ]);

/** @type {import("./index.js").Page} */
export const exemptions = {
  title: () => "Exemptions",
  controls: (route) =>
    filters(route, [
      { name: "q", label: "Exemption", hint: "name, owner, scope" },
      { name: "only", label: "Show", choices: { "": "All", due: "Expired or soon to", unused: "Without hits" } },
    ]),
  async body(route) {
    const answer = await api.policies();
    const { q, only } = route.query;
    const chosen = answer.exemptions
      .filter((each) =>
        matches(q, [each.name, each.set, each.owner, ...each.policies, ...Object.values(each.scope).flat()]),
      )
      .filter((each) => (only !== "due" || daysLeft(each) <= SOON_DAYS) && (only !== "unused" || isUnused(each)))
      .sort((a, b) => daysLeft(a) - daysLeft(b));
    const { rows, pager } = paged(route, chosen);
    return [
      silentReplicas(answer),
      section(
        count(chosen.length, "exemption"),
        rows.length > 0
          ? exemptionTable(rows)
          : empty(answer.exemptions.length > 0 ? "No exemption matches the filter." : "There are no exemptions."),
        pager,
      ),
      footnote(
        "Hits count requests since each replica started. In audits counts the findings that each cluster's last audit saw lifted, so a cluster without a complete audit may hold more.",
      ),
    ];
  },
};
