// @ts-check
/** Decisions as they happen. */
import { html } from "../dom.js";
import { feed } from "../feed.js";
import { count, zone } from "../format.js";
import { bullets, empty, muted, notice, silentReplicas, when } from "../parts/blocks.js";
import { filters } from "../parts/filters.js";
import { step, tokenPages } from "../parts/table.js";
import { decisionTable, droppedNotice, EFFECT_NAMES, recordingNotice, VERDICT_FILTERS } from "../parts/verdicts.js";
import { changed } from "../route.js";

/** @import { Field } from "../parts/filters.js" */
/** @import { Query, Route } from "../route.js" */

/** @type {Field[]} */
const FIELDS = [
  { name: "cluster", label: "Cluster", hint: "exactly" },
  { name: "namespace", label: "Namespace", hint: "exactly" },
  { name: "kind", label: "Kind", hint: "such as Pod" },
  { name: "name", label: "Name", hint: "such as shop/web" },
  { name: "user", label: "User", hint: "contains" },
  { name: "policy", label: "Policy", hint: "or its binding" },
  { name: "message", label: "Message", hint: "contains" },
  { name: "effect", label: "Finding", choices: { "": "Any", ...EFFECT_NAMES } },
  {
    name: "verdict",
    label: "Verdict",
    choices: Object.fromEntries(Object.entries(VERDICT_FILTERS).map(([key, { label }]) => [key, label])),
  },
  { name: "since", label: `From (${zone(new Date())})`, time: true },
  { name: "until", label: `To (${zone(new Date())})`, time: true },
];

/** Links from other pages set these, and they show only then. @type {Field[]} */
const LINKED_FIELDS = [
  { name: "set", label: "Policy set", hint: "exactly" },
  { name: "exemption", label: "Exemption", hint: "exactly" },
];

/** How errors name a policy: Kubernetes with its binding, Kyverno with its rule, and then without. */
const POLICY_NAMES = [
  /'([^']+)' with binding '([^']+)'/,
  /^([\w.-]+):\s+([\w.-]+):/,
  /^([\w./-]+):/,
  /^Policy (\S+) (?:failed|error)/,
  /['"[]([^'"\]]+)/,
];

/** @param {string} typed */
const policyName = (typed) =>
  POLICY_NAMES.map((form) => form.exec(typed))
    .find(Boolean)
    ?.slice(1)
    .join("/") ?? typed;

/** A paused list ends at its newest row, so that its link shows the same rows. @param {Query} query */
const pausedAt = ({ paused = "" }) => (Date.parse(paused) > 0 ? paused : undefined);

/** @param {Query} query */
function parameters(query) {
  const { verdict = "", policy = "", name = "", message = "", until } = query;
  const paused = pausedAt(query);
  return {
    ...Object.fromEntries([...FIELDS, ...LINKED_FIELDS].map(({ name }) => [name, query[name]])),
    verdict: undefined,
    ...(VERDICT_FILTERS[verdict]?.query ?? { verdict }),
    policy: policyName(policy),
    // Kyverno's error says Kind/namespace/name, and folds long messages.
    name: name.replace(/^[A-Z]\w*\/(?:\/|(?=[^/]+\/))/, ""),
    message: message && [...new Set([message, message.replace(/\s+/g, " ")])],
    until: paused && !(until && Date.parse(until) < Date.parse(paused)) ? paused : until,
    continue: query.continue,
  };
}

/** @param {Query} query @param {boolean} held */
function stateOf(query, held) {
  if (query.continue) return "Older decisions";
  if (pausedAt(query)) return "Paused";
  if (Date.parse(query.until ?? "") < Date.now()) return "Past decisions";
  return held ? "Held while you are in the list" : "Live";
}

/** @param {Route} route @param {import("../types.js").Decisions} list */
function pager(route, list) {
  const token = route.query.continue;
  const paused = pausedAt(route.query);
  const top = paused ?? (token ? undefined : (list.decisions[0]?.recorded ?? list.latest));
  const { back, onwards } = tokenPages(route, list.continue, { paused: top });
  return html(
    "nav",
    { class: "pager", "aria-label": "Time" },
    paused || token
      ? step(token ? "Newest" : "Resume", changed(route, { paused: "", continue: "", trail: "" }))
      : step("Pause", changed(route, { paused: top })),
    step("Newer", back),
    step("Older", onwards),
  );
}

/** @type {import("./index.js").Page} */
export const decisions = {
  title: () => "Decisions",
  controls: (route) => filters(route, [...FIELDS, ...LINKED_FIELDS.filter(({ name }) => route.query[name])]),
  async body(route, returning) {
    // Rows must not move from under the pointer or the focus.
    const state = stateOf(
      route.query,
      returning || document.querySelector("#feed tbody:is(:hover, :focus-within)") !== null,
    );
    const query = parameters(route.query);
    const list = await feed(query, state !== "Live");
    const { problems = [] } = list;
    const paused = pausedAt(route.query);
    const none = Object.values(query).some(Boolean)
      ? "No recorded decision matches the filter. Old records are deleted, as decisions.maxAge and maxMiB say."
      : "No decision is recorded yet.";
    return [
      recordingNotice(list),
      droppedNotice(list),
      silentReplicas(list),
      problems.length > 0 && notice("warn", "Some records could not be read.", bullets(problems)),
      html(
        "section",
        { id: "feed", "aria-label": "Decisions" },
        html(
          "header",
          {},
          html(
            "p",
            {},
            html("strong", { class: state === "Live" && "live" }, state),
            state === "Paused" && paused && muted(" at ", when(paused)),
            muted(` · ${count(list.decisions.length, "decision")}, newest first`),
          ),
          pager(route, list),
        ),
        list.decisions.length > 0
          ? decisionTable(list.decisions, query.policy)
          : empty(list.continue ? "Nothing yet, but the search stopped early. Older goes on with it." : none),
      ),
    ];
  },
};
