// @ts-check
/** One decision: the verdict, why, from which facts, and about what. */
import * as api from "../api.js";
import { html } from "../dom.js";
import { kindOf, objectName, shortRevision, whole } from "../format.js";
import { badge, code, empty, folded, json, link, muted, notice, properties, section, when } from "../parts/blocks.js";
import { explanation } from "../parts/explanation.js";
import { table } from "../parts/table.js";
import { recordHref, verdictOf } from "../parts/verdicts.js";
import { otherCall } from "../related.js";
import { href } from "../route.js";

/** @import { Decision, Fact } from "../types.js" */

/** @param {Decision} record */
function remark({ verdict, observe, route, results, facts }) {
  if (observe) return "The cluster is only observed, so the gateway neither denied nor changed the request.";
  if (verdict === "unavailable")
    return "The gateway could not tell, and the cluster's failurePolicy is Fail. The same request may pass later.";
  if (verdict !== "allowed") return "";
  const unchecked =
    results.some(({ effect }) => effect === "undetermined") || facts.some(({ state }) => state === "unavailable");
  return [
    route === "mutate" && "Validation is a separate call, and may still deny the request. ",
    unchecked && "Not every check could run.",
  ]
    .filter(Boolean)
    .join("");
}

/** @param {Decision} record */
function verdict(record) {
  const { tone, label, cause } = verdictOf(record);
  return html(
    "div",
    { class: `panel card outcome ${tone}` },
    html(
      "h2",
      {},
      html("span", { class: "word" }, label, cause && ` (${cause})`),
      ` ${record.operation.toLowerCase()} ${kindOf({ kind: record.kind, subResource: record.request.subResource })} ${objectName(record)}`,
      muted(` in ${record.cluster}`),
    ),
    record.message && html("p", { class: "message" }, record.message.trim()),
    remark(record) && html("p", { class: "muted" }, remark(record)),
  );
}

/** @param {Decision} record */
async function sameWrite(record) {
  const mutation = record.route === "mutate";
  if (mutation && !record.allowed) return false;
  const found = await otherCall(record);
  if (!found)
    return (
      mutation &&
      notice(
        "plain",
        "No record of the validation was found.",
        "It may not have been recorded, or the request did not get that far.",
      )
    );
  const { other, apart } = found;
  const { tone, label } = verdictOf(other);
  return notice(
    mutation ? tone : "plain",
    mutation ? `Then, in validation: ${label}.` : "A mutation came first.",
    link(recordHref(other), mutation ? "Open the validation" : "Open the mutation"),
    muted(` · the same user's nearest call for this object, ${whole(apart)} ms ${mutation ? "later" : "earlier"}`),
    mutation && other.message && html("p", { class: "message" }, other.message.trim()),
  );
}

/** @param {Decision} record */
const about = ({ time, cluster, namespace, user, request, route, dryRun, code: status, revision, policySets, uid }) =>
  html(
    "div",
    { class: "panel padded" },
    properties({
      Time: when(time),
      Cluster: link(href("fleet", cluster), cluster),
      Namespace: namespace && link(href("decisions", "", { cluster, namespace }), namespace),
      User: user && link(href("decisions", "", { user }), user),
      Groups: request.userInfo?.groups?.join(", "),
      Route: [route, dryRun && ", a dry run"],
      Code: status !== undefined && String(status),
      Revision: code(shortRevision(revision)),
      "Policy sets": policySets
        ?.map((set) => `${set.name} ${set.revision ? `at ${shortRevision(set.revision)}` : "unavailable"}`)
        .join(", "),
      UID: code(uid),
    }),
  );

/** @param {Fact[]} facts */
const factTable = (facts) =>
  table("Facts", facts, ({ fact }) => fact, [
    {
      name: "Fact",
      style: "wraps",
      heads: true,
      cell: ({ fact, state, value }) =>
        value === undefined ? [fact, state === "found" && muted(" · too large to show")] : folded(fact, json(value)),
    },
    { name: "From", style: "tight", cell: ({ from }) => (from === "lookup" ? "direct lookup" : from) },
    {
      name: "State",
      style: "wraps",
      cell: ({ state, cause }) => [badge(state === "unavailable" ? "bad" : "plain", state), " ", cause],
    },
  ]);

/** @param {Decision} record */
const objects = ({ request: { object, oldObject }, patch, explanation }) => [
  Object.entries({ Patch: patch, "Patch, only observed and not applied": explanation?.observedPatch }).map(
    ([title, each]) =>
      each !== undefined &&
      folded(title, each === "withheld" ? empty("Withheld: it may hold a Secret's values.") : json(each), true),
  ),
  Boolean(object) && folded("Object", json(object), true),
  Boolean(oldObject) && folded("Old object", json(oldObject), !object),
];

/** @type {import("./index.js").Page} */
export const decision = {
  title: () => "Decision",
  async body({ item, query }) {
    const record = await api.decision(item, { cluster: query.cluster, recorded: query.recorded });
    return [
      verdict(record),
      await sameWrite(record).catch(() => notice("warn", "The search for this write's other call failed.")),
      record.redacted &&
        notice(
          "info",
          "This record is redacted.",
          "Secret values, and the fields and messages that could show them, were not stored.",
        ),
      html(
        "div",
        { class: "columns" },
        html(
          "div",
          {},
          explanation(record),
          section(
            "Facts",
            record.facts.length > 0 ? factTable(record.facts) : empty("Nothing was read from the cluster."),
          ),
        ),
        section("Request", [about(record), objects(record)]),
      ),
    ];
  },
};
