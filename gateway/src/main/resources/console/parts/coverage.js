// @ts-check
/** How far an audit's numbers can be trusted. */
import { count, sum, whole } from "../format.js";
import { href } from "../route.js";
import { badge } from "./blocks.js";

/** @import { Audit, Totals } from "../types.js" */

/** Why a cluster has no numbers to show, if it has none. @param {Audit} audit */
export function absence({ state, auditedBy, cause, running, policies }) {
  if (state === "elsewhere") return `Audited elsewhere, by ${auditedBy?.replica}`;
  if (policies) return "";
  if (state === "blocked") return `Not audited: ${cause}`;
  return running ? "The first audit is running" : "Not audited yet";
}

/** @param {Audit} audit */
export function stateBadge({ state, complete, outdated }) {
  if (state === "audited" && outdated) return badge("warn", "Outdated");
  if (state === "audited") return complete ? badge("good", "Complete") : badge("warn", "Incomplete");
  if (state === "blocked") return badge("bad", "Blocked");
  return badge("plain", state === "pending" ? "Pending" : "Elsewhere");
}

/** A count that may be too low never reads as a plain number. @param {number} violations @param {boolean} complete */
export function reading(violations, complete, denies = true) {
  const found = count(violations, "violation");
  if (!complete)
    return {
      style: "incomplete",
      text: violations > 0 ? `≥${whole(violations)}` : "?",
      meaning: `incomplete, ${found} so far`,
    };
  if (violations === 0) return { style: "zero", text: "0", meaning: found };
  return {
    style: denies ? "found" : "mild",
    text: whole(violations),
    meaning: denies ? found : `${found}, none denied`,
  };
}

/** @param {Audit} audit */
export const isCurrent = ({ state, outdated }) => state === "audited" && !outdated;

/** The count of all the audit's policies, which a filter may have narrowed. @param {Audit} audit */
export function totalOf(audit) {
  const { policies = [], totalViolations = 0, complete } = audit;
  const [first] = policies;
  if (first && policies.every(({ coverage }) => coverage === "not_auditable")) return readingOf(audit, first);
  return reading(
    totalViolations,
    complete,
    policies.some(({ actions }) => actions.deny),
  );
}

/** The audit as if it had only the chosen policies. @param {Audit} audit @param {(totals: Totals) => boolean} isChosen @returns {Audit} */
export function narrowed(audit, isChosen) {
  const policies = audit.policies?.filter(isChosen);
  if (!policies) return audit;
  return {
    ...audit,
    policies,
    totalViolations: sum(policies.map(({ violations }) => violations)),
    complete: isCurrent(audit) && policies.every(({ coverage }) => coverage !== "incomplete"),
  };
}

/** @param {Audit} audit @param {Totals} totals */
export function readingOf(audit, { coverage, violations, actions }) {
  if (coverage === "not_auditable") return { style: "unauditable", text: "n/a", meaning: "not auditable" };
  return reading(violations, coverage === "complete" && isCurrent(audit), Boolean(actions.deny));
}

/** The link to all the violations that stand, of which an audit's answer has only examples. @param {import("../route.js").Query} filter */
export const standing = (filter) => href("history", "", { period: "now", ...filter });
