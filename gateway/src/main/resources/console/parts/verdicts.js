// @ts-check
/** How verdicts, effects and lists of decisions look. */
import { html } from "../dom.js";
import { keyOf } from "../feed.js";
import { objectName, words } from "../format.js";
import { href } from "../route.js";
import { badge, clipped, muted, notice, when } from "./blocks.js";
import { table } from "./table.js";

/** @import { Tone } from "./blocks.js" */
/** @import { Decisions, Heading, Summary } from "../types.js" */

/** @type {Record<string, Tone>} */
const EFFECTS = { deny: "bad", undetermined: "bad", warn: "warn", mutate: "info", exempted: "info", passed: "good" };

/** @param {string} effect */
export const effectTone = (effect) => EFFECTS[effect] ?? "plain";

/** @param {string} effect */
export const effectBadge = (effect) => badge(effectTone(effect), words(effect));

/** @param {Heading} decision @returns {{tone: Tone, label: string}} */
export function verdictOf({ verdict, allowed }) {
  if (verdict === "allowed") return { tone: "good", label: "Allowed" };
  if (allowed) return { tone: "warn", label: "Would deny" };
  return {
    tone: "bad",
    label: { unknown_namespace: "Unknown namespace", unavailable: "Facts unavailable" }[verdict] ?? "Denied",
  };
}

/** @param {Decisions} list */
export function recordingNotice({ recording }) {
  if (recording === "all") return false;
  return recording === "none"
    ? notice("warn", "Decisions are not being recorded.", "Set decisions.record to denied or all.")
    : notice(
        "info",
        "Allowed requests are not recorded,",
        "unless a policy had a finding. Set decisions.record to all to see them.",
      );
}

/** @param {Summary} decision */
function findings({ effects, policies, message }) {
  const others = effects.filter((effect) => effect !== "deny");
  return html("div", { class: "line" }, others.map(effectBadge), clipped(policies.join(", ") || message || ""));
}

/** A service account's prefix would push its name out of sight. @param {Summary} decision */
function sender({ user = "" }) {
  const account = /^system:serviceaccount:(.*)/.exec(user)?.[1];
  return html("span", { class: "clipped", title: user }, account ? [muted("…:"), account] : user);
}

/** @param {Summary[]} decisions */
export const decisionTable = (decisions) =>
  table("Decisions", decisions, keyOf, [
    { name: "Time", style: "tight muted", cell: ({ time }) => when(time) },
    { name: "Verdict", style: "tight", cell: (row) => badge(verdictOf(row).tone, verdictOf(row).label) },
    { name: "Cluster", style: "tight", cell: ({ cluster }) => cluster },
    {
      name: "Request",
      style: "tight",
      cell: (row) => [
        muted(row.operation.toLowerCase()),
        ` ${row.kind}`,
        row.route === "mutate" && muted(" · mutation"),
        row.dryRun && muted(" · dry run"),
      ],
    },
    {
      name: "Object",
      style: "shrinks wide",
      heads: true,
      cell: (row) =>
        html("a", { class: "clipped", href: href("decisions", row.uid), title: objectName(row) }, objectName(row)),
    },
    { name: "User", style: "shrinks", cell: sender },
    { name: "Findings", style: "shrinks wide", cell: findings },
  ]);
