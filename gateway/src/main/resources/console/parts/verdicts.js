// @ts-check
/** How verdicts, effects and lists of decisions look. */
import { html } from "../dom.js";
import { keyOf } from "../feed.js";
import { count, kindOf, matches, objectName, words } from "../format.js";
import { href } from "../route.js";
import { badge, muted, notice, when } from "./blocks.js";
import { table } from "./table.js";

/** @import { Tone } from "./blocks.js" */
/** @import { Decisions, Heading, Summary } from "../types.js" */

/** @type {Record<string, Tone>} */
const EFFECTS = { deny: "bad", undetermined: "bad", warn: "warn", mutate: "info", exempted: "info", passed: "good" };

export const EFFECT_NAMES = {
  deny: "Denied",
  warn: "Warned",
  mutate: "Mutated",
  audit: "Audited",
  shadow: "Shadowed",
  exempted: "Exempted",
  undetermined: "Undetermined",
};

/** @param {string} effect */
export const effectTone = (effect) => EFFECTS[effect] ?? "plain";

/** @param {string} effect */
export const effectBadge = (effect) => badge(effectTone(effect), words(effect));

/** @type {Record<string, string>} */
const CAUSES = { unknown_namespace: "unknown namespace", unavailable: "facts unavailable" };
const OBJECTIONS = ["denied", ...Object.keys(CAUSES)];

/** The choices of the filter, and what each asks of the API. @type {Record<string, {label: string, query: import("../route.js").Parameters}>} */
export const VERDICT_FILTERS = {
  "": { label: "Any", query: {} },
  denied: { label: "Denied, for any cause", query: { allowed: "false" } },
  policy: { label: "Denied by a policy", query: { allowed: "false", verdict: "denied" } },
  unknown_namespace: { label: "Unknown namespace", query: { verdict: "unknown_namespace" } },
  unavailable: { label: "Facts unavailable", query: { verdict: "unavailable" } },
  observed: { label: "Would deny", query: { allowed: "true", verdict: OBJECTIONS } },
  allowed: { label: "Allowed", query: { verdict: "allowed" } },
};

/** A mutation comes before validation, so it allows nothing yet. @param {Heading} decision @returns {{tone: Tone, label: string, cause?: string}} */
export function verdictOf({ verdict, allowed, route }) {
  if (verdict !== "allowed")
    return { tone: allowed ? "warn" : "bad", label: allowed ? "Would deny" : "Denied", cause: CAUSES[verdict] };
  return route === "mutate" ? { tone: "plain", label: "Passed mutation" } : { tone: "good", label: "Allowed" };
}

/** A uid alone can belong to several records. @param {Heading} decision */
export const recordHref = ({ uid, cluster, recorded }) => href("decisions", uid, { cluster, recorded });

/** @param {Decisions} list */
export function recordingNotice({ recording, sample }) {
  if (recording === "none")
    return notice("warn", "Decisions are not being recorded.", "Set decisions.record to denied or all.");
  if (recording === "denied")
    return notice(
      "info",
      "Allowed requests are not recorded,",
      "unless a policy had a finding. Set decisions.record to all to see them.",
    );
  return (
    sample < 1 &&
    notice(
      "info",
      `Only ${Number((sample * 100).toPrecision(6))}% of the allowed requests are recorded,`,
      "unless a policy had a finding. Set decisions.sample to 1 to see them all.",
    )
  );
}

/** @param {Decisions} list */
export const droppedNotice = ({ dropped }) =>
  dropped.last !== undefined &&
  notice(
    "warn",
    `${count(dropped.count, "record was", "records were")} dropped, so decisions are missing.`,
    "The last was dropped at ",
    when(dropped.last),
    ". The metric fleetgate_decision_records_total has the cause.",
  );

/** Each policy follows the badge of its own effect. @param {Summary} decision @param {string} sought */
function findings(decision, sought) {
  const { findings = [], message = "" } = decision;
  const { cause } = verdictOf(decision);
  const first = findings.find(({ policy }) => matches(sought, [policy])) ?? findings[0];
  return html(
    "div",
    { class: "line", title: findings.map(({ effect, policy }) => `${effect}: ${policy}`).join("\n") || message },
    cause && badge("plain", cause),
    first && effectBadge(first.effect),
    html("span", { class: "clipped" }, first?.policy ?? message),
    findings.length > 1 &&
      html("a", { class: "more", href: recordHref(decision), tabindex: -1 }, `+${findings.length - 1} more`),
  );
}

/** A service account's prefix would push its name out of sight. @param {Summary} decision */
function sender({ user = "" }) {
  const account = /^system:serviceaccount:(.*)/.exec(user)?.[1];
  return html("span", { class: "clipped", title: user }, account ? [muted("…:"), account] : user);
}

/** A row shows its gravest finding, or that of the policy that was sought. @param {Summary[]} decisions */
export const decisionTable = (decisions, sought = "") =>
  table("Decisions", decisions, keyOf, [
    { name: "Time", style: "tight muted", cell: ({ time }) => when(time) },
    { name: "Verdict", style: "tight", cell: (row) => badge(verdictOf(row).tone, verdictOf(row).label) },
    { name: "Cluster", style: "tight", cell: ({ cluster }) => cluster },
    {
      name: "Request",
      style: "tight",
      cell: (row) => [
        muted(row.operation.toLowerCase()),
        ` ${kindOf(row)}`,
        row.route === "mutate" && muted(" · mutation"),
        row.dryRun && muted(" · dry run"),
      ],
    },
    {
      name: "Object",
      style: "shrinks wide",
      heads: true,
      cell: (row) => html("a", { class: "clipped", href: recordHref(row), title: objectName(row) }, objectName(row)),
    },
    { name: "User", style: "shrinks", cell: sender },
    { name: "Findings", style: "shrinks third", cell: (row) => findings(row, sought) },
  ]);
