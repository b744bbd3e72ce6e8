// @ts-check
/** Exemptions, in the order in which they expire. */
import * as api from "../api.js";
import { html } from "../dom.js";
import { count, matches, whole } from "../format.js";
import { badge, empty, muted, section, silentReplicas, source } from "../parts/blocks.js";
import { filters } from "../parts/filters.js";
import { paged, table } from "../parts/table.js";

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

/** @param {Exemption[]} rows */
const exemptionTable = (rows) =>
  table("Exemptions", rows, ({ set, name }) => `${set} ${name}`, [
    { name: "Exemption", heads: true, cell: (row) => [row.name, html("div", { class: "muted" }, source(row))] },
    { name: "Expires (UTC)", style: "tight", cell: expiry },
    { name: "Set", cell: ({ set }) => set },
    { name: "Lifts", cell: ({ policies }) => policies.join(", ") },
    { name: "Reason", cell: ({ reason }) => reason },
    { name: "Owner", cell: ({ owner }) => owner },
    { name: "Hits", style: "number", cell: ({ hits }) => (hits > 0 ? whole(hits) : muted("0")) },
  ]);

/** @type {import("./index.js").Page} */
export const exemptions = {
  title: () => "Exemptions",
  controls: (route) =>
    filters(route, [
      { name: "q", label: "Exemption", hint: "name or owner" },
      { name: "only", label: "Show", choices: { "": "All", due: "Expired or soon to", unused: "Without hits" } },
    ]),
  async body(route) {
    const answer = await api.policies();
    const { q, only } = route.query;
    const chosen = answer.exemptions
      .filter((each) => matches(q, [each.name, each.set, each.owner, ...each.policies]))
      .filter((each) => (only !== "due" || daysLeft(each) <= SOON_DAYS) && (only !== "unused" || each.hits === 0))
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
      html("p", { class: "footnote" }, "Hits are counted since each replica started."),
    ];
  },
};
