// @ts-check
/** One cluster's audit, or one cell of the grid: its examples, and what was skipped. */
import * as api from "../api.js";
import { html } from "../dom.js";
import { count, objectName, shortRevision, sum, whole } from "../format.js";
import {
  bullets,
  code,
  empty,
  footnote,
  link,
  muted,
  notice,
  section,
  silentReplicas,
  tiles,
  when,
} from "../parts/blocks.js";
import { absence, narrowed, standing, stateBadge, totalOf } from "../parts/coverage.js";
import { paged, table } from "../parts/table.js";
import { effectBadge } from "../parts/verdicts.js";
import { href } from "../route.js";
import { auditsOff } from "./audit.js";

/** @import { Audit, Totals, Violation } from "../types.js" */

/** @param {Violation[]} rows */
const examples = (rows) =>
  table("Violations", rows, (row) => `${row.policy} ${row.kind} ${objectName(row)}`, [
    { name: "Action", style: "tight", cell: ({ action }) => effectBadge(action) },
    { name: "Object", style: "wraps", heads: true, cell: (row) => [muted(`${row.kind} `), objectName(row)] },
    { name: "Policy", style: "wraps", cell: ({ policy }) => policy },
    { name: "Message", style: "message wide", cell: ({ message }) => message },
  ]);

/** @param {Audit} audit @param {Totals[]} chosen */
const caveats = ({ cause, outdated, orphans = 0, skipped = [], unpublished = [] }, chosen) => [
  cause && notice("bad", "Audits are blocked, so these results are old:", cause),
  outdated && notice("warn", "These results are outdated, and a new audit is due:", outdated),
  orphans > 0 &&
    notice(
      "info",
      `${count(orphans, "object was", "objects were")} left out,`,
      "since the namespace no longer exists.",
    ),
  skipped.length > 0 &&
    notice(
      "warn",
      "The cluster's audit is incomplete.",
      "It skipped:",
      bullets(
        skipped.map(({ resource, reason }) => `${resource}: ${reason}`),
        100,
      ),
    ),
  unpublished.length > 0 && notice("warn", "Reports or Events were not written.", bullets(unpublished)),
  chosen.some(({ note }) => note) &&
    notice(
      "info",
      "Not everything can be audited.",
      bullets(
        chosen.flatMap(({ policy, note }) => (note ? `${policy}: ${note}` : [])),
        100,
      ),
    ),
];

/** @type {import("./index.js").Page} */
export const violations = {
  title: ({ item, query }) => (query.policy ? `Audit of ${item}: ${query.policy}` : `Audit of ${item}`),
  controls: ({ item, query }) =>
    html(
      "nav",
      { class: "actions", "aria-label": "More on this cluster" },
      query.policy && link(href("audit", item), "All policies"),
      query.policy && link(standing({ set: query.set, policy: query.policy }), "This policy in all clusters"),
      link(href("history", "", { cluster: item, set: query.set, policy: query.policy }), "History"),
      link(href("fleet", item), "The cluster"),
    ),
  async body(route) {
    const { set, policy } = route.query;
    const answer = await api.audits({ cluster: route.item, set, policy, limit: "1000" });
    const [audit] = answer.clusters;
    if (!audit) return auditsOff();
    if (absence(audit)) return [silentReplicas(answer), notice("warn", `${absence(audit)}.`, audit.auditedBy?.url)];
    const scope =
      set || policy
        ? narrowed(audit, (each) => (!set || each.set === set) && (!policy || each.policy === policy))
        : audit;
    const { policies: chosen = [], totalViolations: total = 0 } = scope;
    if (chosen.length === 0) return notice("info", "The last audit of this cluster ran no such policy.");
    const read = totalOf(scope);
    const { rows, pager } = paged(route, answer.violations);
    return [
      silentReplicas(answer),
      tiles([
        { name: "Violations", value: read.text, note: read.meaning, tone: read.style === "incomplete" && "warn" },
        { name: "Exempted", value: whole(sum(chosen.map((each) => each.exempted))), note: "findings were lifted" },
        { name: "Objects judged", value: whole(audit.objects ?? 0), note: "in the cluster, by all policies" },
        {
          name: "Last audit",
          value: audit.finished && when(audit.finished),
          note: [stateBadge(audit), " at ", code(shortRevision(audit.revision ?? ""))],
        },
      ]),
      caveats(audit, chosen),
      section(
        "Examples",
        [
          rows.length > 0
            ? examples(rows)
            : empty(
                read.style === "zero"
                  ? "No object violates this."
                  : "There are none, which does not mean that all is well.",
              ),
          answer.violations.length < total &&
            footnote(
              `These are ${whole(answer.violations.length)} of ${count(total, "violation")}. `,
              link(standing({ cluster: route.item, set, policy }), "List them all"),
              " from the history, or run ",
              code("fleetgate audit"),
              ".",
            ),
        ],
        pager,
      ),
    ];
  },
};
