// @ts-check
/** How far an audit's numbers can be trusted. */
import { count, short } from "../format.js";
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
export function stateBadge({ state, complete }) {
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
      text: violations > 0 ? `≥${short(violations)}` : "?",
      meaning: `incomplete, ${found} so far`,
    };
  if (violations === 0) return { style: "zero", text: "0", meaning: found };
  return {
    style: denies ? "found" : "mild",
    text: short(violations),
    meaning: denies ? found : `${found}, none denied`,
  };
}

/** @param {Audit} audit @param {Totals} totals */
export function readingOf(audit, { coverage, violations, actions }) {
  if (coverage === "not_auditable") return { style: "unauditable", text: "n/a", meaning: "not auditable" };
  return reading(violations, coverage === "complete" && audit.state === "audited", Boolean(actions.deny));
}
