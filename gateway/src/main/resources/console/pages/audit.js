// @ts-check
/** The audit results of all clusters, as a grid. */
import * as api from "../api.js";
import { count, matches, sum, whole } from "../format.js";
import { bullets, empty, footnote, link, notice, section, silentReplicas, tiles } from "../parts/blocks.js";
import { absence, narrowed, standing, totalOf } from "../parts/coverage.js";
import { filters } from "../parts/filters.js";
import { grid, legend, policyKey } from "../parts/grid.js";
import { paged } from "../parts/table.js";
import { changed } from "../route.js";

/** @import { Audit } from "../types.js" */

export const auditsOff = () => notice("info", "Audits are off.", "Add an audit section to the configuration.");

/** @param {Audit} audit */
const found = (audit) => (absence(audit) ? 0 : (audit.totalViolations ?? 0));

/** @param {Audit} audit */
const rank = ({ state, complete }) => (complete ? 4 : ["blocked", "audited", "pending", "elsewhere"].indexOf(state));

/** @param {Audit[]} all */
function summary(all) {
  const complete = all.filter((audit) => audit.complete).length;
  const absent = all.filter(absence).length;
  const violations = whole(sum(all.map(found)));
  const partial = complete < all.length;
  return tiles([
    {
      name: "Violations",
      value: partial ? `≥ ${violations}` : violations,
      note: `in ${count(all.filter(found).length, "cluster")}${partial ? ", of what was seen" : ""}`,
    },
    { name: "Complete", value: `${whole(complete)} of ${whole(all.length)}`, note: "clusters were seen whole" },
    {
      name: "Incomplete",
      value: whole(all.length - complete - absent),
      note: "may hold more than is shown",
      tone: complete + absent < all.length && "warn",
    },
    {
      name: "No result here",
      value: whole(absent),
      note: "pending, blocked or audited elsewhere",
      tone: absent > 0 && "warn",
    },
  ]);
}

/** @param {Audit[]} audits */
function columnsOf(audits) {
  const named = new Map(audits.flatMap(({ policies = [] }) => policies).map((totals) => [policyKey(totals), totals]));
  return [...named.values()]
    .map(({ set, policy }) => ({ set, policy }))
    .sort((a, b) => a.set.localeCompare(b.set) || a.policy.localeCompare(b.policy));
}

/** The clusters that the filters name, each with just the policies that they name. @param {Audit[]} all @param {import("../route.js").Query} query */
function inScope(all, { cluster, policy }) {
  const named = all.filter(({ name }) => matches(cluster, [name]));
  if (!policy) return named;
  return named
    .map((each) => narrowed(each, (totals) => matches(policy, [totals.set, totals.policy])))
    .filter(({ policies }) => policies?.length !== 0);
}

/** With a policy filter, only a proven zero hides a cluster. @param {Audit} audit @param {import("../route.js").Query} query */
function isShown(audit, { policy, only }) {
  if (only === "violations") return found(audit) > 0;
  if (only === "incomplete") return !audit.complete;
  return only === "all" || !policy || totalOf(audit).style !== "zero";
}

/** The history knows a policy by its name or a whole part of it, and this filter by any text. @param {Audit[]} scope @param {string | undefined} typed */
function listLinks(scope, typed) {
  if (!typed) return footnote(link(standing({}), "List every violation in the fleet"));
  const columns = columnsOf(scope);
  if (columns.length > 0 && columns.every(({ policy }) => policy.split("/").includes(typed)))
    return footnote(link(standing({ policy: typed }), `List every violation of ${typed}`));
  const broken = columnsOf(scope.map((each) => narrowed(each, ({ violations }) => violations > 0)));
  return bullets(broken.map((name) => link(standing(name), `List every violation of ${name.policy}`)));
}

/** @type {import("./index.js").Page} */
export const audit = {
  title: () => "Audit",
  controls: (route) =>
    filters(route, [
      { name: "cluster", label: "Cluster", hint: "contains" },
      { name: "policy", label: "Policy", hint: "name or set" },
      {
        name: "only",
        label: "Show",
        choices: {
          "": route.query.policy ? "Not known to comply" : "All clusters",
          ...((route.query.policy || route.query.only === "all") && { all: "Every cluster" }),
          violations: "With violations",
          incomplete: "Not complete",
        },
      },
    ]),
  async body(route) {
    const answer = await api.audits({ limit: "1" });
    if (!answer.enabled) return auditsOff();
    const { policy } = route.query;
    const scope = inScope(answer.clusters, route.query);
    const chosen = scope
      .filter((each) => isShown(each, route.query))
      .sort((a, b) => (policy ? found(b) - found(a) : 0) || rank(a) - rank(b) || found(b) - found(a));
    const hidden = scope.length - chosen.length;
    const { rows, pager } = paged(route, chosen, 25);
    return [
      silentReplicas(answer),
      scope.length > 0 && summary(scope),
      section(
        "Violations by cluster and policy",
        rows.length > 0 ? [legend(), grid(rows, columnsOf(rows))] : empty("No cluster matches the filter."),
        pager,
      ),
      listLinks(scope, policy),
      hidden > 0 &&
        footnote(
          `${count(hidden, "other cluster is", "other clusters are")} not shown. `,
          link(changed(route, { only: "all", page: "" }), "Show every cluster"),
        ),
    ];
  },
};
