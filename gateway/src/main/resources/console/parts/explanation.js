// @ts-check
/** Shows how each policy evaluated one request. */
import { html } from "../dom.js";
import { count } from "../format.js";
import { href } from "../route.js";
import { bullets, code, empty, folded, link, muted, notice, properties, section, source, when } from "./blocks.js";
import { evidence } from "./evidence.js";
import { table } from "./table.js";
import { effectBadge, effectTone } from "./verdicts.js";

/** @import { Decision, Explained } from "../types.js" */

const GRAVEST_FIRST = ["deny", "undetermined", "warn", "mutate", "audit", "shadow", "exempted"];

/** @param {Explained} policy */
const keyOf = ({ set, policy }) => `${set} ${policy}`;

/** @param {NonNullable<Explained["exemption"]>} exemption */
const lifted = (exemption) =>
  properties({
    Exemption: [link(href("exemptions", "", { q: exemption.name }), exemption.name), " ", source(exemption)],
    Reason: exemption.reason,
    Owner: exemption.owner,
    Expires: exemption.expires ? when(exemption.expires) : "never",
  });

/** The record has more findings than the explanation. @param {Explained} explained @param {Decision["results"]} results */
function furtherFindings({ set, policy, findings = [], moreFindings = 0 }, results) {
  const rest = results
    .filter((each) => each.set === set && each.policy === policy && each.effect !== "undetermined")
    .slice(findings.length);
  return (
    moreFindings > 0 &&
    folded(`and ${count(moreFindings, "more finding")}`, [
      rest.map(({ message }) => html("p", { class: "message" }, message)),
      rest.length < moreFindings &&
        muted(`${count(moreFindings - rest.length, "finding was", "findings were")} not recorded.`),
    ])
  );
}

/** @param {Explained} explained @param {Decision} decision */
function card(explained, { results, observe }) {
  const {
    set,
    policy,
    outcome,
    mode,
    location,
    why,
    findings = [],
    checks = [],
    paths = [],
    facts = [],
    exemption,
  } = explained;
  return html(
    "article",
    { class: `panel card ${effectTone(outcome)}` },
    html(
      "header",
      {},
      effectBadge(outcome),
      html("h3", {}, policy),
      muted(`in set ${set}`, mode && mode !== "enforce" && `, mode ${mode}`, observe && ", only observed"),
    ),
    why && html("p", {}, why),
    findings.map(({ message, check }) => [
      html("p", { class: "message" }, message),
      check && checks.length === 0 && properties({ Check: source(check) }),
    ]),
    furtherFindings(explained, results),
    evidence(explained),
    properties({
      Policy: location && !findings.some(({ check }) => check) && source(location),
      Changes: paths.length > 0 && bullets(paths.map(code), 5),
      "Facts read": facts.join("; "),
    }),
    exemption && lifted(exemption),
  );
}

/** @param {Explained[]} policies @param {string} outcome @param {string} title */
function others(policies, outcome, title) {
  const rows = policies.filter((policy) => policy.outcome === outcome);
  return (
    rows.length > 0 &&
    folded(
      `${count(rows.length, "policy", "policies")} ${title}`,
      table(`Policies that ${title}`, rows, keyOf, [
        { name: "Policy", style: "third wraps", heads: true, cell: ({ policy }) => policy },
        { name: "Set", style: "tight muted", cell: ({ set }) => set },
        outcome === "passed"
          ? { name: "Facts read", style: "wraps", cell: ({ facts }) => facts?.join("; ") || muted("none") }
          : { name: "Why", style: "wraps", cell: ({ why }) => why },
      ]),
      outcome !== "not_run" && rows.length <= 12,
    )
  );
}

/** @param {Decision} decision */
export function explanation(decision) {
  const { explanation, explanationError, results } = decision;
  /** @type {Explained[]} */
  const policies =
    explanation?.policies ??
    results.map((result) => ({ set: result.set, policy: result.policy, outcome: result.effect, findings: [result] }));
  const acted = GRAVEST_FIRST.flatMap((outcome) => policies.filter((policy) => policy.outcome === outcome));
  return [
    explanationError && notice("warn", "Only the recorded results can be shown:", explanationError),
    section(
      "Policies that acted",
      acted.length > 0
        ? acted.map((policy) => card(policy, decision))
        : empty(
            decision.verdict === "allowed"
              ? "No policy objected to this request, or changed it."
              : "The verdict comes from the gateway itself, and not from a policy.",
          ),
    ),
    acted.length < policies.length &&
      section("Other policies", [
        others(policies, "passed", "passed"),
        others(policies, "not_matched", "did not match"),
        others(policies, "not_run", "did not run"),
      ]),
  ];
}
