// @ts-check
/** The lists of a report, as tables. */
import { html } from "../dom.js";
import { count, objectName, shortRevision, whole, words } from "../format.js";
import { badge, code, folded, muted, properties, when } from "./blocks.js";
import { table } from "./table.js";
import { isUncounted, scopeCell } from "./terms.js";
import { effectBadge } from "./verdicts.js";

/** @import { HistoryRows, Terms } from "../types.js" */

/** @param {object} row */
const keyOf = (row) => JSON.stringify({ ...row, to: undefined, hits: undefined });

/** @param {{set: string}} row @param {string} name */
const inSet = ({ set }, name) => [name, html("div", { class: "muted" }, `in set ${set}`)];

/** @param {HistoryRows["violations"]} violation */
function ending({ resolved, untracked, resolution = "" }) {
  const time = resolved ?? untracked;
  if (!time) return badge("warn", "still stands");
  const tone = resolution === "cleared" ? "good" : "plain";
  return [when(time), html("div", {}, badge(tone, `${untracked ? "untracked: " : ""}${words(resolution)}`))];
}

/** @param {Terms} terms */
const version = (terms) =>
  properties({
    From: when(terms.from),
    Lifts: terms.policies.join(", "),
    Scope: scopeCell(terms),
    Reason: terms.reason,
    Owner: terms.owner,
    Expires: terms.expires ? when(terms.expires) : "never",
  });

/** @type {{[List in keyof HistoryRows]: {title: string, none: string, draw: (rows: HistoryRows[List][]) => Element}}} */
export const LISTS = {
  violations: {
    title: "Violations",
    none: "No audit recorded such a violation in this period.",
    draw: (rows) =>
      table("Violations", rows, keyOf, [
        { name: "Cluster", style: "tight", cell: ({ cluster }) => cluster },
        { name: "Action", style: "tight", cell: ({ action }) => effectBadge(action) },
        { name: "Object", style: "wraps", heads: true, cell: (row) => [muted(`${row.kind} `), objectName(row)] },
        { name: "Policy", style: "wraps", cell: (row) => inSet(row, row.policy) },
        {
          name: "Message",
          style: "wraps third",
          cell: ({ message, exemption }) => [
            message,
            exemption && html("div", { class: "muted" }, `Exemption ${exemption}`),
          ],
        },
        { name: "First seen", style: "tight", cell: ({ firstSeen }) => when(firstSeen) },
        { name: "Ended", style: "tight", cell: ending },
      ]),
  },
  exemptions: {
    title: "Exemptions",
    none: "No such exemption was recorded in this period.",
    draw: (rows) =>
      table("Exemptions", rows, ({ set, name }) => `${set} ${name}`, [
        { name: "Exemption", style: "wraps", heads: true, cell: (row) => inSet(row, row.name) },
        { name: "Lifts", style: "wraps", cell: ({ policies }) => policies.join(", ") },
        { name: "Scope", style: "wraps", cell: scopeCell },
        {
          name: "Reason",
          style: "wraps wide",
          cell: ({ reason, versions }) => [
            reason,
            versions && folded(count(versions.length, "version"), versions.map(version)),
          ],
        },
        { name: "Owner", style: "wraps", cell: ({ owner }) => owner },
        {
          name: "Configured",
          style: "tight",
          cell: ({ from, to }) => ["since ", when(from), to && html("div", {}, "until ", when(to))],
        },
        {
          name: "Expires",
          style: "tight",
          cell: ({ expires, expired }) =>
            expires ? [when(expires), expired && html("div", {}, badge("bad", "Expired"))] : muted("never"),
        },
        {
          name: "Hits",
          style: "number",
          cell: (row) => (row.hits === 0 && isUncounted(row) ? muted("not counted") : whole(row.hits)),
        },
        { name: "In audits", style: "number", cell: ({ auditHits }) => whole(auditHits) },
      ]),
  },
  gaps: {
    title: "Gaps",
    none: "The time that was recorded has no gap.",
    draw: (rows) =>
      table("Gaps", rows, keyOf, [
        { name: "Cluster", style: "tight", heads: true, cell: ({ cluster }) => cluster },
        { name: "From", style: "tight", cell: ({ from }) => when(from) },
        { name: "To", style: "tight", cell: ({ to, ongoing }) => (ongoing ? badge("warn", "ongoing") : when(to)) },
        { name: "Cause", style: "wraps", cell: ({ cause }) => cause },
      ]),
  },
  policies: {
    title: "Hits",
    none: "No such hit was recorded in this period.",
    draw: (rows) =>
      table("Hits", rows, keyOf, [
        { name: "Policy", style: "wraps", heads: true, cell: ({ policy }) => policy },
        { name: "Set", cell: ({ set }) => set },
        { name: "Effect", cell: ({ effect }) => effectBadge(effect) },
        { name: "Hits", style: "number", cell: ({ hits }) => whole(hits) },
      ]),
  },
  revisions: {
    title: "Revisions",
    none: "No such revision was recorded in this period.",
    draw: (rows) =>
      table("Revisions", rows, keyOf, [
        { name: "Cluster", style: "tight", heads: true, cell: ({ cluster }) => cluster },
        { name: "Set", style: "wraps", cell: ({ set }) => set },
        { name: "Revision", cell: ({ revision }) => (revision ? code(shortRevision(revision)) : muted("none")) },
        { name: "Mode", cell: ({ mode }) => mode },
        { name: "From", style: "tight", cell: ({ from }) => when(from) },
        { name: "To", style: "tight", cell: ({ to }) => (to ? when(to) : badge("good", "in force")) },
      ]),
  },
};
