// @ts-check
/** Exemptions, in the order in which they expire. */
import * as api from "../api.js";
import { html } from "../dom.js";
import { count, matches, whole } from "../format.js";
import { HITS_FIELD, hitsText, recordedHits } from "../hits.js";
import { stringify } from "../json.js";
import { badge, empty, footnote, link, muted, section, silentReplicas, source } from "../parts/blocks.js";
import { filters } from "../parts/filters.js";
import { paged, table } from "../parts/table.js";
import { isUncounted, scopeCell } from "../parts/terms.js";
import { DAY } from "../periods.js";
import { href } from "../route.js";

/** @import { Exemption, HistoryRows } from "../types.js" */
/** @typedef {Exemption & {auditHits?: number, counter?: number}} Row `counter` is that of all replicas, if the hits are only this one's */

/** As in the warnings of `fleetgate check`. */
const SOON_DAYS = 14;

/** @param {{set: string, name: string}} exemption */
const keyOf = ({ set, name }) => `${set} ${name}`;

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

/** @param {Exemption[]} exemptions @param {HistoryRows["exemptions"][]} recorded @param {boolean | undefined} partial @returns {Row[]} */
function withRecorded(exemptions, recorded, partial) {
  const byName = new Map(recorded.map((each) => [keyOf(each), each]));
  return exemptions.map((exemption) => {
    const { hits = 0, auditHits } = byName.get(keyOf(exemption)) ?? {};
    return { ...exemption, hits, auditHits, counter: partial ? exemption.hits : undefined };
  });
}

/** @param {Row} row */
const isUnused = ({ hits, audited = 0, auditHits = 0, counter = 0, conditions }) =>
  hits + audited + auditHits + counter === 0 && !isUncounted({ conditions });

/** @param {Row} row @param {string | undefined} since */
const hitsCell = ({ name, hits, counter, conditions }, since) =>
  hits > 0
    ? link(href("decisions", "", { exemption: name, since }), hitsText(hits, counter !== undefined))
    : muted(isUncounted({ conditions }) ? "not counted" : counter ? "?" : "0");

/** @param {Row} row */
const auditsCell = ({ audited, auditHits = 0 }) => [
  audited ? whole(audited) : muted(audited === 0 ? "0" : "n/a"),
  auditHits > (audited ?? 0) && html("div", { class: "muted" }, `${whole(auditHits)} in the period`),
];

/** @param {Row[]} rows @param {string | undefined} since */
const exemptionTable = (rows, since) =>
  table("Exemptions", rows, keyOf, [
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
    { name: "Reason", style: "wraps", cell: ({ reason }) => reason },
    { name: "Owner", style: "wraps", cell: ({ owner }) => owner },
    { name: "Hits", style: "number", cell: (row) => hitsCell(row, since) },
    { name: "In audits", style: "number", cell: auditsCell },
  ]);

/** @type {import("./index.js").Page} */
export const exemptions = {
  title: () => "Exemptions",
  controls: (route) =>
    filters(route, [
      { name: "q", label: "Exemption", hint: "or owner, scope" },
      { name: "only", label: "Show", choices: { "": "All", due: "Expired or soon to", unused: "Without hits" } },
      HITS_FIELD,
    ]),
  async body(route) {
    const answer = await api.policies();
    const { q, only } = route.query;
    const { rows: recorded, since, partial, note } = await recordedHits("exemptions", route, answer);
    const chosen = (recorded ? withRecorded(answer.exemptions, recorded, partial) : answer.exemptions)
      .filter((each) =>
        matches(q, [
          each.name,
          each.set,
          each.owner,
          ...each.policies,
          ...Object.values(each.scope).flat(),
          stringify(each.conditions),
        ]),
      )
      .filter((each) => (only !== "due" || daysLeft(each) <= SOON_DAYS) && (only !== "unused" || isUnused(each)))
      .sort((a, b) => daysLeft(a) - daysLeft(b));
    const { rows, pager } = paged(route, chosen);
    return [
      silentReplicas(answer),
      note,
      section(
        count(chosen.length, "exemption"),
        rows.length > 0
          ? exemptionTable(rows, since)
          : empty(answer.exemptions.length > 0 ? "No exemption matches the filter." : "There are no exemptions."),
        pager,
      ),
      footnote(
        "Hits count requests. In audits counts the findings that each cluster's last audit saw lifted, so a cluster without a complete audit may hold more.",
      ),
    ];
  },
};
